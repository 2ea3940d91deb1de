// The resampler's inner loop. Every output is summed in the same order wherever it falls in a
// call, which is what makes results independent of chunking.
#pragma once

#include "simd/correlation.h"

namespace voxgauge::simd {
namespace {

// kOneRow is whole-number decimation, where every output has the same taps.
template <bool kInterpolate, bool kOneRow>
void run_polyphase(const Polyphase& f, const float* x, int phase, std::size_t count, float* y) {
  constexpr int kGroup = kLanes < 8 ? kLanes : 8;  // Independent sums in flight.
  const int whole_step = f.down / f.up, phase_step = f.down % f.up;
  for (std::size_t n = 0; n < count; n += kLanes) {
    Vector sums[kLanes];
    for (int first = 0; first < kLanes; first += kGroup) {
      const float *inputs[kGroup], *rows[kGroup];
      float blend[kGroup];
      Vector sum[kGroup];
#pragma GCC unroll 8
      for (int g = 0; g < kGroup; ++g) {
        const int scaled = kInterpolate ? phase * f.phases : 0;
        inputs[g] = x;
        rows[g] = f.rows + (kOneRow ? 0 : kInterpolate ? scaled / f.up : phase) * f.taps;
        blend[g] = kInterpolate ? float(scaled % f.up) / f.up : 0;
        sum[g] = Vector(0.f);
        if (n + first + g + 1 < count) {  // Spare lanes repeat the last output.
          phase += phase_step;
          const bool carry = phase >= f.up;
          x += whole_step + carry;
          phase -= carry ? f.up : 0;
        }
      }
      for (int k = 0; k < f.taps; k += kLanes) {
#pragma GCC unroll 8
        for (int g = 0; g < kGroup; ++g) {
          Vector tap = load(rows[g] + k);
          if (kInterpolate)
            tap = xsimd::fma(load(rows[g] + f.taps + k) - tap, Vector(blend[g]), tap);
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
    store_clipped(total, y + n, count - n);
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
