// What a magnitude spectrum hides: the shape of the waveform and of its prediction residual, and
// how exactly they repeat. Concealment copies pitch periods, and codecs blunt the glottal pulses.
#pragma once

#include "simd/correlation.h"

namespace voxgauge::simd {
namespace {

constexpr int kLpcOrder = 10;
constexpr int kMinLag = 17, kMaxLag = 160;  // 470 to 50 Hz
constexpr int kShapeMargin = 40;            // Shape is judged on the hop and this much either side.
constexpr int kLpcMargin = 80;              // Likewise for the predictor.
constexpr int kExcitationSpan = kExcitationLead + kExcitationHop + kLpcMargin;
constexpr int kLpcLength = kExcitationHop + 2 * kLpcMargin;
constexpr int kSubframes = 4;
static_assert(kExcitationLead >= kMaxLag + kLpcOrder && kExcitationSpan % kMaxLanes == 0);

// Levinson-Durbin on a Welch-windowed frame. Returns the share of power left unpredicted.
inline Vector fit_predictor(const Vector* x, float floor, Vector (&a)[kLpcOrder + 1]) {
  // Bounds the whitening, which would otherwise dig up whatever lies outside the call's band.
  constexpr float kWhiteNoiseCorrection = 1.002f;
  Vector windowed[kLpcOrder + kLpcLength], r[kLpcOrder + 1];
  for (int n = 0; n < kLpcOrder; ++n) windowed[n] = Vector(0.f);
  for (int n = 0; n < kLpcLength; ++n) {
    const float u = (2 * n + 1.f) / kLpcLength - 1;
    windowed[kLpcOrder + n] = x[n] * (1 - u * u);
  }
  correlate(windowed + kLpcOrder, kLpcLength, 0, r);
  const Vector power = r[0] * kWhiteNoiseCorrection + floor * kLpcLength;
  Vector error = power;
  a[0] = Vector(1.f);
  for (int m = 1; m <= kLpcOrder; ++m) {
    Vector sum = r[m];
    for (int i = 1; i < m; ++i) sum = xsimd::fma(a[i], r[m - i], sum);
    const Vector k = -sum / error;
    for (int i = 1; i <= m / 2; ++i) {
      const Vector low = a[i], high = a[m - i];
      a[i] = xsimd::fma(k, high, low);
      a[m - i] = xsimd::fma(k, low, high);
    }
    a[m] = k;
    error *= 1.f - k * k;
  }
  return error / power;
}

// Writes the log power of each subframe, the log kurtosis, and -ln(1 - r) for the best normalised
// correlation r with the past. Returns the lag of that correlation. `x` points at the hop.
inline Vector describe(const Vector* x, float floor, Vector* out) {
  constexpr int kSubframe = kExcitationHop / kSubframes;
  Vector energy(0.f);
  for (int s = 0; s < kSubframes; ++s) {
    Vector part[1];
    correlate(x + s * kSubframe, kSubframe, 0, part);
    *out++ = xsimd::log(part[0] * (1.f / kSubframe) + floor);
    energy += part[0];
  }

  constexpr float kShare = 1.f / (kExcitationHop + 2 * kShapeMargin);
  Vector second(0.f), fourth(0.f);
  for (int n = -kShapeMargin; n < kExcitationHop + kShapeMargin; ++n) {
    const Vector square = x[n] * x[n];
    second += square;
    fourth = xsimd::fma(square, square, fourth);
  }
  second = second * kShare + floor;
  *out++ = xsimd::log((fourth * kShare + 3 * floor * floor) / (second * second));

  // The past's energy is a difference of running sums. Rounding in a sum that holds the loudest
  // samples is covered by a floor that grows with it.
  Vector running[kMaxLag + kExcitationHop + 1];
  running[0] = Vector(0.f);
  for (int n = 0; n < kMaxLag + kExcitationHop; ++n) {
    running[n + 1] = xsimd::fma(x[n - kMaxLag], x[n - kMaxLag], running[n]);
  }
  const Vector slack = running[kMaxLag + kExcitationHop] * 1e-4f + floor * kExcitationHop;
  constexpr int kLagGroup = kLanes == kMaxLanes ? 8 : 6;  // Each lag takes two registers.
  static_assert((kMaxLag - kMinLag + 1) % kLagGroup == 0);
  // A constant, which is what digital silence becomes, matches equally at every lag. The slight
  // preference for short lags keeps rounding from choosing among them.
  constexpr float kLagCost = 2e-5f;
  Vector best(0.f), best_lag(float{kMaxLag});
  for (int first = kMinLag; first <= kMaxLag; first += kLagGroup) {
    Vector sums[kLagGroup];
    correlate(x, kExcitationHop, first, sums);
#pragma GCC unroll 8
    for (int i = 0; i < kLagGroup; ++i) {
      const Vector* past = running + kMaxLag - first - i;
      const Vector match = sums[i] * xsimd::abs(sums[i]) /
                           (past[kExcitationHop] - past[0] + slack) * (1 - kLagCost * (first + i));
      best_lag = xsimd::select(match > best, Vector(float(first + i)), best_lag);
      best = xsimd::max(match, best);
    }
  }
  *out = -xsimd::log(1.01f - xsimd::sqrt(best / (energy + slack)));
  return best_lag;
}

void excitation(const Framing& f, float floor, float peak, float* out, std::ptrdiff_t stride) {
  constexpr int kPerSignal = kSubframes + 2;
  Vector samples[kExcitationSpan], residuals[kExcitationSpan], features[kExcitationFeatures];
  const Vector* x = samples + kExcitationLead;
  Vector* e = residuals + kExcitationLead;
  for (int frame = 0; frame < f.frames; frame += kLanes) {
    load_frames(f, frame, kExcitationSpan, samples);
    Vector a[kLpcOrder + 1];
    const Vector unpredicted = fit_predictor(x - kLpcMargin, floor, a);
    for (int n = -kMaxLag; n < kExcitationHop + kShapeMargin; ++n) {
      Vector sum = x[n];
#pragma GCC unroll 10
      for (int i = 1; i <= kLpcOrder; ++i) sum = xsimd::fma(a[i], x[n - i], sum);
      e[n] = sum;
    }
    const Vector lag = describe(x, floor, features);
    describe(e, floor, features + kPerSignal);

    Vector top(0.f), second(0.f), third(0.f);
    for (int n = 0; n < kExcitationHop; ++n) {
      top = xsimd::max(top, xsimd::abs(x[n]));
      second = xsimd::fma(e[n], e[n], second);
      third = xsimd::fma(e[n] * e[n], e[n], third);
    }
    second = second * (1.f / kExcitationHop) + floor;
    Vector* rest = features + 2 * kPerSignal;
    rest[0] = xsimd::log(lag);
    rest[1] = xsimd::log(unpredicted);
    rest[2] = xsimd::abs(third) * (1.f / kExcitationHop) / (second * xsimd::sqrt(second));
    rest[3] = top / peak;
    store_frames(f, frame, features, kExcitationFeatures, out, stride);
  }
}

}  // namespace
}  // namespace voxgauge::simd
