#include "call/levels.h"

#include "dsp/statistics.h"

namespace voxgauge::call {
namespace {

// The lowest step of a steady noise is about half its mean.
constexpr float kNoiseOverFloor = 2;
constexpr float kLeastSpeechShare = 0.1f;  // Of a step's power, however noisy it is.

template <std::size_t kSize>
float median_of(std::array<float, kSize> values, std::int64_t count) {
  return dsp::quantile(std::span(values).first(std::min<std::int64_t>(count, kSize)), 0.5);
}

}  // namespace

void Floor::add(float value) {
  second_ = std::min(second_, value);
  lowest_ = second_, usual_ = INFINITY;
  for (const float second : seconds_) {
    usual_ = std::min(usual_, std::max(lowest_, second)), lowest_ = std::min(lowest_, second);
  }
  if (usual_ == INFINITY) usual_ = lowest_;
  if (++count_ < kStepsPerS) return;
  std::shift_right(seconds_.begin(), seconds_.end(), 1);
  seconds_[0] = second_, second_ = INFINITY, count_ = 0;
}

bool SpokenSecond::add(float power, float floor, std::int64_t step) {
  if (steps_ == kStepsPerS) *this = {};
  if (steps_ == 0) first_step_ = step;
  level_sum_ += std::max(power - kNoiseOverFloor * floor, kLeastSpeechShare * power);
  floor_sum_ += floor;
  return ++steps_ == kStepsPerS;
}

void Talker::add(float power, float floor, std::int64_t step) {
  if (second_.add(power, floor, step)) {
    levels_[seconds_ % kRememberedS] = second_.level();
    floors_[seconds_ % kRememberedS] = second_.floor();
    ++seconds_;
    level_ = median_of(levels_, seconds_), floor_ = median_of(floors_, seconds_);
  } else if (seconds_ == 0) {
    level_ = second_.level(), floor_ = second_.floor();
  }
}

void Talker::restart(float level, float floor) {
  constexpr int kWeightS = 3;  // So that one odd second does not undo it.
  *this = {};
  if (level == 0) return;
  levels_.fill(level_ = level), floors_.fill(floor_ = floor);
  seconds_ = kWeightS;
}

}  // namespace voxgauge::call
