// Turns one party's audio into steps as it arrives: levels it, screens it, and runs the trunk of a
// model that rates in steps.
//
// Every step is the same to the last bit however the calls are cut. The stream is taken to lie
// between digital silences, so zeros after its end change nothing. Memory is fixed, and work memory
// is scratch.
#pragma once

#include "neural/trunk.h"
#include "steps/high_band_meter.h"
#include "steps/screen.h"

namespace voxgauge {

class StepAnalyser {
 public:
  // Step t is complete once the audio of step t + kLookaheadSteps has come, if not before.
  static constexpr int kLookaheadSteps = steps::Leveller::kLookaheadSteps + steps::kMaxDelaySteps;
  // The most steps that one take() works through. Fewer than four at a time are wasteful.
  static constexpr int kMaxSteps = 32;

  // `rate_hz` is 8 or 16 kHz. `trunk` is null for a method that rates windows.
  StepAnalyser(int input_rate_hz, int rate_hz, const neural::Trunk* trunk);

  // Takes every sample before it is resampled, for the bands above 8 kHz. The caller takes steps
  // before more than 4 * kMaxSteps are due.
  void hear_input(std::span<const float> samples) { high_band_.push(samples); }
  // Says that the stream has ended, after so many samples at `rate_hz`.
  void finish(std::int64_t samples);

  // How many steps take() could work through, now that so many samples at `rate_hz` have come.
  int due(std::int64_t samples) const;
  // The first sample that take() will need.
  std::int64_t first_needed() const;
  // Works through at most `most` of the steps that are due, and returns those that this completes.
  // `audio` is all that has come from sample `start` on. No copy of it is kept.
  Scratch<Step> take(std::span<const float> audio, std::int64_t start, int most);

 private:
  void run_trunk(steps::Levelled& audio, std::span<Step> steps);

  const steps::Screen& screen_ = steps::Screen::built_in();
  const neural::Trunk* trunk_;
  steps::Leveller leveller_;
  steps::HighBandMeter high_band_;
  steps::Screen::History screen_history_ = screen_.silent_history();
  neural::Trunk::History trunk_history_;
  int delay_;                     // The longer of the two networks' delays.
  std::vector<Step> incomplete_;  // The latest `delay_` steps.
  std::int64_t worked_ = 0;
  std::optional<std::int64_t> total_steps_;
};

}  // namespace voxgauge
