#include "scoring/intake.h"

#include <algorithm>
#include <cmath>

namespace voxgauge {
namespace {

constexpr double kStepS = kStepMs / 1000.0;
constexpr double kLongSilenceS = 0.4, kMostRingingS = 0.01;
constexpr float kSureOdds = 20;
constexpr Step kSilentStep = {.speech = -kSureOdds,
                              .tone = -kSureOdds,
                              .music = -kSureOdds,
                              .slow = -kSureOdds,
                              .fast = -kSureOdds};
// Gaps are marked while their steps wait to be judged, which takes up to 4 s.
constexpr int kMarkedSteps = 100;

}  // namespace

Intake::Intake(int input_rate_hz, const neural::Trunk* trunk, double held_s, double waiting_s)
    : input_rate_hz_(input_rate_hz),
      rate_hz_(input_rate_hz == dsp::kTelephoneRateHz ? input_rate_hz : dsp::kWideRateHz),
      gaps_(kMarkedSteps + waiting_s / kStepS),
      resampler_(input_rate_hz, rate_hz_),
      onset_(input_rate_hz),
      audio_(held_s * rate_hz_ + place_of(kBlock) + 2 * step_size()),
      analyser_(input_rate_hz, rate_hz_, trunk),
      steps_(waiting_s / kStepS) {
  if (input_rate_hz != rate_hz_) resampled_.reserve(place_of(kBlock) + 2);
}

void Intake::push(std::span<const float> samples) {
  received_ += samples.size();
  if (input_rate_hz_ == rate_hz_) {
    audio_.append(samples);
  } else {
    follow_sound_ends(samples);
    resampled_.clear();
    resampler_.push(samples, resampled_);
    audio_.append(resampled_);
  }
  if (!origin_) {
    samples = onset_.push(samples);
    begin_at_onset();
  }
  if (origin_) analyser_.hear_input(samples);
}

// A long silence is longer than a block, so only a block's first and last sounds matter.
void Intake::follow_sound_ends(std::span<const float> samples) {
  const auto is_sound = [](float x) { return x != 0; };
  const auto first = std::ranges::find_if(samples, is_sound);
  if (first == samples.end()) return;
  if (received_ - (samples.end() - first) - sound_end_ >= kLongSilenceS * input_rate_hz_)
    earlier_ends_.push(sound_end_);
  sound_end_ =
      received_ - (std::find_if(samples.rbegin(), samples.rend(), is_sound) - samples.rbegin());
}

std::int64_t Intake::without_ringing(std::int64_t place) const {
  const auto end_of = [&](std::int64_t input) {
    return (input * rate_hz_ + input_rate_hz_ - 1) / input_rate_hz_;
  };
  const auto is_near = [&](std::int64_t input) {
    return input > 0 && std::abs(place - end_of(input)) <= kMostRingingS * rate_hz_;
  };
  const auto found = std::ranges::find_if(earlier_ends_.items(), is_near);
  if (found != earlier_ends_.items().end()) return end_of(*found);
  return is_near(sound_end_) ? end_of(sound_end_) : place;
}

void Intake::begin_at_onset() {
  if (!onset_.onset()) return;
  origin_ = (place_of(2 * *onset_.onset()) + 1) / 2;  // The nearest sample.
  analyser_.hear_input(onset_.held());
}

void Intake::add_gap(double seconds, call::Gap kind) {
  // It covers the steps whose middles lie in it.
  const auto next_step = [&] { return std::int64_t(std::ceil(clock_s() / kStepS - 0.5)); };
  const std::int64_t first = next_step();
  owed_fraction_ += seconds * input_rate_hz_;
  const std::int64_t count = std::max<std::int64_t>(0, std::llround(owed_fraction_));
  owed_ += count, owed_fraction_ -= count;
  const std::int64_t end = next_step();
  if (first == end || kind == call::Gap::kNone) return;
  if (!gaps_.empty() && gaps_.back().end == first && gaps_.back().kind == kind) {
    gaps_.back().end = end;
  } else {
    gaps_.push({first, end, kind});
  }
}

void Intake::fill() {
  static constexpr std::array<float, kBlock> kZeros{};
  const std::int64_t count = std::min<std::int64_t>(owed_, kBlock);
  owed_ -= count;
  push(std::span(kZeros).first(count));
}

void Intake::finish() {
  resampled_.clear();
  resampler_.finish(resampled_);
  audio_.append(resampled_);
  if (!origin_) onset_.finish(), begin_at_onset();
  if (origin_) analyser_.finish(audio_.end() - *origin_);
  is_finished_ = true;
}

int Intake::due() const { return origin_ ? analyser_.due(audio_.end() - *origin_) : 0; }

void Intake::analyse() {
  const std::int64_t start = analyser_.first_needed();
  const AudioRing::View audio = audio_.view(*origin_ + start, audio_.end());
  // At the end, the analyser may need only the silence that follows.
  const std::int64_t held_from = std::min(start, audio_.end() - *origin_);
  for (const Step& step : analyser_.take(audio.samples, held_from, StepAnalyser::kMaxSteps))
    steps_.push(step);
}

bool Intake::has_step() const {
  if (is_finished_ && due() == 0) return true;
  if ((next_step_ + 1) * step_size() > audio_.end() && !is_finished_) return false;
  if (!origin_) return (next_step_ + 1) * step_size() <= silence_end();
  return next_step_ < first_step() || !steps_.empty();
}

const Step& Intake::step() const {
  return steps_.empty() || next_step_ < first_step() ? kSilentStep : steps_.front();
}

call::Gap Intake::gap() {
  while (!gaps_.empty() && gaps_.front().end <= next_step_) gaps_.pop();
  return gaps_.empty() || next_step_ < gaps_.front().first ? call::Gap::kNone : gaps_.front().kind;
}

void Intake::pop() {
  if (!steps_.empty() && next_step_ >= first_step()) steps_.pop();
  ++next_step_;
}

void Intake::keep_from(std::int64_t place) {
  while (!earlier_ends_.empty() && place_of(earlier_ends_.front()) < place - step_size())
    earlier_ends_.pop();
  audio_.keep_from(std::min(place, (next_step_ - 2) * step_size()));
}

}  // namespace voxgauge
