#include "steps/step_analyser.h"

#include <algorithm>
#include <limits>

namespace voxgauge {

static_assert(StepAnalyser::kLookaheadSteps + StepAnalyser::kMaxSteps + 2 <=
              steps::Leveller::kRememberedSteps);
static_assert(StepAnalyser::kLookaheadSteps + 5 * StepAnalyser::kMaxSteps <=
              steps::HighBandMeter::kRememberedSteps);

StepAnalyser::StepAnalyser(int input_rate_hz, int rate_hz, const neural::Trunk* trunk)
    : trunk_(trunk),
      leveller_(rate_hz),
      high_band_(input_rate_hz),
      trunk_history_(trunk ? trunk->silent_history() : neural::Trunk::History{}),
      delay_(std::max(screen_.delay_steps(), trunk ? trunk->delay_steps() : 0)),
      incomplete_(delay_) {}

void StepAnalyser::finish(std::int64_t samples) {
  high_band_.finish();
  total_steps_ = (samples + leveller_.step_size() - 1) / leveller_.step_size();
}

int StepAnalyser::due(std::int64_t samples) const {
  const std::int64_t end = total_steps_
                               ? *total_steps_ + delay_
                               : samples / leveller_.step_size() - leveller_.kLookaheadSteps;
  return std::clamp<std::int64_t>(end - worked_, 0, std::numeric_limits<int>::max());
}

std::int64_t StepAnalyser::first_needed() const {
  return std::max<std::int64_t>(worked_ - 1, 0) * leveller_.step_size();
}

Scratch<Step> StepAnalyser::take(std::span<const float> audio, std::int64_t start, int most) {
  const int count = std::min({most, kMaxSteps, due(start + audio.size())});
  if (count <= 0) return {};
  // steps[delay_] is the first of the new ones. Each network writes to those its own delay earlier.
  Scratch<Step> steps(delay_ + count);
  std::ranges::copy(incomplete_, steps.begin());
  steps::Levelled levelled = leveller_(audio, start, worked_, count);
  for (int t = 0; t < count; ++t) {
    steps[delay_ + t].power = leveller_.power(worked_ + t);
    steps[delay_ + t].high_band = high_band_.at(worked_ + t);
  }
  screen_(levelled, screen_history_, std::span(steps).subspan(delay_ - screen_.delay_steps()));
  if (trunk_) run_trunk(levelled, steps);

  std::copy_n(steps.begin() + count, delay_, incomplete_.begin());
  steps.resize(count);
  const int before_the_stream = std::clamp<std::int64_t>(delay_ - worked_, 0, count);
  steps.erase(steps.begin(), steps.begin() + before_the_stream);
  worked_ += count;
  return steps;
}

void StepAnalyser::run_trunk(steps::Levelled& audio, std::span<Step> steps) {
  const int delay = trunk_->delay_steps();
  if (total_steps_)
    audio.steps = std::min<std::int64_t>(audio.steps, *total_steps_ + delay - worked_);
  if (audio.steps <= 0) return;
  Scratch<HighBand> high_band(audio.steps);
  for (int t = 0; t < audio.steps; ++t) {
    high_band[t] = leveller_.level(steps[delay_ + t].high_band, worked_ + t);
  }
  steps = steps.subspan(delay_ - delay, audio.steps);
  (*trunk_)(audio, high_band, trunk_history_, steps);
  for (int t = 0; t < audio.steps; ++t) {
    if (leveller_.is_outside_sound(worked_ - delay + t)) steps[t].weight = 0;
  }
}

}  // namespace voxgauge
