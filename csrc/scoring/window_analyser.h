// Takes one window of a party to a score: gives it a status, measures it, and has the model rate
// it.
#pragma once

#include <bitset>
#include <memory>

#include "scoring/score.h"
#include "scoring/step_log.h"

namespace voxgauge {

struct WindowInput {
  double start_s, end_s;
  // Its sound, without the digital silence that lies around a clip, and a role for each step of it.
  dsp::Audio audio;
  std::int64_t audio_start_ms, sound_size;  // The latter is without any silence that was added.
  std::span<const call::Role> roles;
  const SpanSums& sums;
  inspection::Powers powers;
};

struct WindowAnalysis {
  Score score;
  inspection::SpeechSpectrum spectrum;
  // A model that rates windows is not shown what is drowned, so `score` does not yet count it.
  double drowned_s = 0;
};

class WindowAnalyser {
 public:
  // The most events that a window can have, once their pieces are joined.
  static constexpr int kMostEvents = 160;

  // Does every one-time set-up that analysing would otherwise do.
  WindowAnalyser(std::shared_ptr<const Model> model, int input_rate_hz, Options options);

  const Model& model() const { return *model_; }
  // Writes clipping and a window model's concealed losses to `events`, if given.
  WindowAnalysis operator()(const WindowInput& window, std::vector<Event>* events = nullptr) const;
  // Has a window model rate the window now. Analysing it later then saves that work, if the final
  // roles cut out the same steps.
  void rate_ahead(const WindowInput& window);

  // Of a span of any length.
  Assessment rate(const StepSums& sums) const;
  void set_measures(Score& score, inspection::Powers powers,
                    const inspection::SpeechSpectrum& spectrum) const;
  // Counts the drowned time against the assessment, and makes the estimate.
  void conclude(Score& score, double drowned_s) const;

 private:
  // What tells one excerpt of a party from another.
  struct Cut {
    Cut(const WindowInput& window, const inspection::Excerpt& excerpt);
    bool operator==(const Cut&) const = default;

    std::int64_t start_ms, size, sound_size;
    std::bitset<StepLog::kSteps + 64> kept;
  };

  Assessment rate(const WindowInput& window, const inspection::Excerpt& excerpt) const;

  std::shared_ptr<const Model> model_;
  int input_rate_hz_;
  Options options_;
  std::optional<std::pair<Cut, Assessment>> rated_ahead_;
};

}  // namespace voxgauge
