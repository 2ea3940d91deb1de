// Takes one window from samples to a verdict: screens it, measures it, and has the model rate it.
#pragma once

#include <memory>
#include <optional>

#include "dsp/resampler.h"
#include "inspection/bandwidth.h"
#include "inspection/event.h"
#include "scoring/score.h"

namespace voxgauge {

struct Options {
  Scale scale;
  bool srmr = false;
};

struct Verdict {
  Score score;
  Scratch<Event> events;                                 // Timed from the window's start.
  std::optional<inspection::Conversation> conversation;  // If there was enough to rate.
};

class Judge {
 public:
  // Does every one-time set-up that judging would otherwise do.
  Judge(std::shared_ptr<const Model> model, Options options);

  const Model& model() const { return *model_; }
  Verdict operator()(dsp::Audio window, double start_s) const;

 private:
  struct Instruments;

  Assessment rate(const inspection::Conversation& conversation) const;
  void measure(const inspection::Conversation& conversation, Verdict& verdict) const;

  std::shared_ptr<const Model> model_;
  Options options_;
  const Instruments& instruments_;
};

}  // namespace voxgauge
