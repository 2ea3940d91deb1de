// The passes over samples that the step analyser makes: measuring, levelling and low-passing.
#pragma once

#include "simd/correlation.h"

namespace voxgauge::simd {
namespace {

// Sums are taken around the first sample, so that equal samples have a variance of exactly zero.
Spread spread(const float* x, int size) {
  Vector sum(0.f), squares(0.f);
  for (int i = 0; i < size; i += kLanes) {
    const Vector d = load_padded(x, size, i, x[0]) - x[0];
    sum += d;
    squares = xsimd::fma(d, d, squares);
  }
  const float mean = xsimd::reduce_add(sum) / size;
  const float variance = xsimd::reduce_add(squares) / size - mean * mean;
  return {x[0] + mean, variance > 0 ? variance : 0};
}

void ramp(const float* x, int size, float offset, float gain, float slope, float* y) {
  static constexpr float kCounting[kMaxLanes] = {1, 2,  3,  4,  5,  6,  7,  8,
                                                 9, 10, 11, 12, 13, 14, 15, 16};
  for (int i = 0; i < size; i += kLanes) {
    const Vector gains = xsimd::fma(load(kCounting) + float(i), Vector(slope), Vector(gain));
    store_clipped((load_padded(x, size, i) - offset) * gains, y + i, size - i);
  }
}

// The even and the odd samples each meet their own half of the taps, so no output is thrown away.
void decimate(const float* x, const float* taps, int tap_count, std::size_t count, float* y) {
  constexpr int kRun = 512, kSpan = kRun + kMaxDecimationTaps / 2 + 1;
  alignas(64) float own_taps[2][kMaxDecimationTaps / 2 + 1], phases[2][kSpan], odd_sums[kRun];
  for (int k = 0; k < tap_count; ++k) own_taps[k % 2][k / 2] = taps[k];
  const int half = tap_count / 2;
  for (std::size_t start = 0; start < count; start += kRun, x += 2 * kRun) {
    const int size = count - start < kRun ? count - start : kRun;
    for (int n = 0; n < size + half - 1; ++n) phases[0][n] = x[2 * n], phases[1][n] = x[2 * n + 1];
    phases[0][size + half - 1] = x[2 * (size + half - 1)];
    slide(phases[0], own_taps[0], half + 1, size, y + start);
    slide(phases[1], own_taps[1], half, size, odd_sums);
    for (int n = 0; n < size; ++n) y[start + n] += odd_sums[n];
  }
}

}  // namespace
}  // namespace voxgauge::simd
