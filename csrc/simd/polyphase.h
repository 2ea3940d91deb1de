// The resampler's inner loop. Every output is summed in the same order wherever it falls in a
// call, which is what makes results independent of chunking.
#pragma once

#include "simd/correlation.h"

namespace voxgauge::simd {
namespace {

// Where a vector of consecutive outputs finds its inputs and its taps.
struct Outputs {
  std::int64_t starts[kLanes];
  const float* rows[kLanes];
  float blends[kLanes];  // Toward the next row.

  Outputs(const Polyphase& f, std::int64_t position) {
    for (int lane = 0; lane < kLanes; ++lane, position += f.down) {
      const int scaled = position % f.up * f.phases;
      starts[lane] = position / f.up;
      rows[lane] = f.rows + scaled / f.up * f.taps;
      blends[lane] = float(scaled % f.up) / f.up;
    }
  }
};

// kOneRow is whole-number decimation, where every output has the same taps. Spare lanes, past the
// last output, read from `last`.
template <bool kInterpolate, bool kOneRow>
inline Vector filter(const Outputs& outputs, int taps, const float* x, std::int64_t last) {
  // Independent sums in flight. With a row each, eight would need more pointers than registers.
  constexpr int kGroup = kOneRow && kLanes >= 8 ? 8 : 4;
  Vector sums[kLanes];
#pragma GCC unroll 4
  for (int first = 0; first < kLanes; first += kGroup) {
    const float* inputs[kGroup];
    Vector sum[kGroup];
#pragma GCC unroll 8
    for (int g = 0; g < kGroup; ++g) {
      inputs[g] = x + (outputs.starts[first + g] < last ? outputs.starts[first + g] : last);
      sum[g] = Vector(0.f);
    }
    for (int k = 0; k < taps; k += kLanes) {
#pragma GCC unroll 8
      for (int g = 0; g < kGroup; ++g) {
        const float* row = outputs.rows[kOneRow ? 0 : first + g] + k;
        Vector tap = load(row);
        if (kInterpolate)
          tap = xsimd::fma(load(row + taps) - tap, Vector(outputs.blends[first + g]), tap);
        sum[g] = xsimd::fma(load(inputs[g] + k), tap, sum[g]);
      }
    }
#pragma GCC unroll 8
    for (int g = 0; g < kGroup; ++g) sums[first + g] = sum[g];
  }
  transpose(sums);
  Vector total = sums[0];
#pragma GCC unroll 16
  for (int lane = 1; lane < kLanes; ++lane) total += sums[lane];
  return total;
}

// Outputs that share their rows are made together, since all the rows outgrow the nearest cache.
template <bool kInterpolate, bool kOneRow>
void run_polyphase(const Polyphase& f, const float* x, int phase, std::int64_t count, float* y) {
  std::int64_t period = f.up;
  while (period % kLanes) period *= 2;
  const std::int64_t last = (phase + (count - 1) * f.down) / f.up, step = period / f.up * f.down;
  for (std::int64_t first = 0; first < period && first < count; first += kLanes) {
    const Outputs outputs(f, phase + first * f.down);
    for (std::int64_t n = first, shift = 0; n < count; n += period, shift += step) {
      const Vector v = filter<kInterpolate, kOneRow>(outputs, f.taps, x + shift, last - shift);
      store_clipped(v, y + n, count - n);
    }
  }
}

void polyphase(const Polyphase& f, const float* x, int phase, std::size_t count, float* y) {
  if (f.up == f.down) return slide(x, f.rows, f.taps, count, y);
  (f.up == 1         ? run_polyphase<false, true>
   : f.phases < f.up ? run_polyphase<true, false>
                     : run_polyphase<false, false>)(f, x, phase, count, y);
}

}  // namespace
}  // namespace voxgauge::simd
