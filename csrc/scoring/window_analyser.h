// Takes one window from samples to a verdict: screens it, measures it, and has the model rate it.
#pragma once

#include <memory>
#include <optional>

#include "dsp/resampler.h"
#include "inspection/bandwidth.h"
#include "scoring/notices.h"
#include "scoring/score.h"

namespace voxgauge {

struct Verdict {
  Score score;
  Scratch<Event> events;                       // Timed from the window's start.
  std::optional<inspection::Excerpt> excerpt;  // If there was enough to rate.
};

class WindowAnalyser {
 public:
  // Does every one-time set-up that judging would otherwise do.
  WindowAnalyser(std::shared_ptr<const Model> model, Options options);

  const Model& model() const { return *model_; }
  Scale scale() const { return model_->assessed_scale(options_.scale); }
  Verdict operator()(dsp::Audio window, double start_s) const;

 private:
  struct Meters;

  Assessment rate(const inspection::Excerpt& excerpt) const;
  void measure(const inspection::Excerpt& excerpt, Verdict& verdict) const;

  std::shared_ptr<const Model> model_;
  Options options_;
  const Meters& meters_;
};

}  // namespace voxgauge
