#include "steps/leveller.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "dsp/audio.h"
#include "dsp/window.h"
#include "simd/dispatch.h"

namespace voxgauge::steps {
namespace {

constexpr double kMemoryS = 3, kFading = 1 - kStepMs / (1000 * kMemoryS);
// For speech, the running level is about this many times the active level of ITU-T P.56.
constexpr double kAboveActiveLevel = 1.3;
constexpr float kLeastPower = 1e-20f;  // Below this, squares leave the range of a float.
// What lies above this in telephone audio depends on who resampled it.
constexpr double kLowBandHz = 3400;
constexpr int kLowPassMs = 3, kLowStepSize = dsp::kTelephoneRateHz / 1000 * kStepMs;
// How far the frames of the low band reach outside their steps, in its samples.
constexpr int kLowBandLead = simd::kExcitationLead, kLowBandLag = 96;

std::vector<float> design_low_pass(int rate_hz) {
  std::vector<float> taps =
      dsp::make_window(dsp::Window::kHamming, rate_hz / 1000 * kLowPassMs + 1);
  for (int k = 0; k < std::ssize(taps); ++k) {
    const double angle = 2 * std::numbers::pi * kLowBandHz / rate_hz * (k - std::ssize(taps) / 2);
    taps[k] *= angle == 0 ? 1 : std::sin(angle) / angle;
  }
  const float sum = std::accumulate(taps.begin(), taps.end(), 0.f);
  for (float& tap : taps) tap /= sum;
  return taps;
}

std::span<const float> low_pass_for(int rate_hz) {
  // Never destroyed, so that a stream can still be finished while its program exits.
  static const auto* const designs =
      new std::array{design_low_pass(dsp::kTelephoneRateHz), design_low_pass(dsp::kWideRateHz)};
  return dsp::for_rate(rate_hz, (*designs)[0], (*designs)[1]);
}

}  // namespace

Levelled silent_step() { return Leveller(dsp::kTelephoneRateHz)({}, 0, 0, 1); }

Leveller::Leveller(int rate_hz, float gain)
    : rate_hz_(rate_hz), gain_(gain), low_pass_(low_pass_for(rate_hz)) {}

void Leveller::measure(std::span<const float> samples) {
  const std::int64_t step = measured_++;
  const auto [mean, variance] =
      samples.empty() ? simd::Spread{} : simd::kernels().spread(samples.data(), samples.size());
  const float power = variance * samples.size() / step_size();
  at(step) = {power > kLeastPower ? power : 0};
  if (power > kLeastPower) {
    const double amplitude = std::sqrt(power);
    amplitudes_ = kFading * amplitudes_ + amplitude;
    weighted_amplitudes_ = kFading * weighted_amplitudes_ + amplitude * amplitude;
    weighted_means_ = kFading * weighted_means_ + amplitude * mean;
    last_sound_ = step;
    if (first_sound_ < 0) first_sound_ = step;
  }

  const std::int64_t settled = step - (kLookaheadSteps - 1);
  if (settled < -1 || first_sound_ < 0) return;
  Record& record = at(settled);
  record.gain = gain_ * kAboveActiveLevel * amplitudes_ / weighted_amplitudes_;
  record.offset = weighted_means_ / amplitudes_;
  record.is_outside_sound = settled < first_sound_ || last_sound_ < settled;
}

void Leveller::level(std::span<const float> samples, std::int64_t step, float* out) const {
  const Record &record = at(step), &before = at(step - 1);
  if (record.power == 0) samples = {};
  const float from = before.power > 0 ? before.gain : record.gain;
  simd::kernels().ramp(samples.data(), samples.size(), record.offset, from,
                       (record.gain - from) / step_size(), out);
  std::fill(out + samples.size(), out + step_size(), 0.f);
}

HighBand Leveller::level(HighBand powers, std::int64_t step) const {
  // A whistle above 8 kHz may be all that there is, and then the gain has nothing to go by.
  constexpr double kMostPower = 1e6;
  const double gain = at(step).gain;
  for (float& power : powers) power = std::min(power * gain * gain, kMostPower);
  return powers;
}

Levelled Leveller::operator()(std::span<const float> audio, std::int64_t start, std::int64_t first,
                              int steps) {
  const int size = step_size();
  const auto samples_of = [&](std::int64_t step) {
    const std::int64_t from = step * size - start;
    if (step < 0 || from >= std::ssize(audio)) return std::span<const float>();
    return audio.subspan(from, std::min<std::int64_t>(size, audio.size() - from));
  };
  while (measured_ < first + steps + kLookaheadSteps) measure(samples_of(measured_));

  Levelled result{room_for((steps + 2) * size), room_for((steps + 2) * kLowStepSize), rate_hz_,
                  steps};
  for (int i = 0; i < steps + 2; ++i) {
    level(samples_of(first - 1 + i), first - 1 + i, &result.samples[i * size]);
  }
  const int from = kLowStepSize - kLowBandLead;
  const float* input = &result.samples[from * size / kLowStepSize - low_pass_.size() / 2];
  const simd::Kernels& kernels = simd::kernels();
  dsp::for_rate(rate_hz_, kernels.slide, kernels.decimate)(
      input, low_pass_.data(), low_pass_.size(), kLowBandLead + steps * kLowStepSize + kLowBandLag,
      &result.low_band[from]);
  return result;
}

}  // namespace voxgauge::steps
