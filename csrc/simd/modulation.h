// Gammatone envelopes and their modulation energies, with one critical band per lane.
#pragma once

#include "simd/vector.h"

namespace voxgauge::simd {
namespace {

// Four complex one-pole filters in a row make a fourth-order gammatone, with the analytic signal
// as output, so the envelope is just its magnitude.
struct Gammatones {
  Vector pole_re, pole_im, re[4], im[4];

  [[gnu::always_inline]] void step(float sample) {
    // The offset keeps silence from decaying into denormal numbers, which are slow.
    Vector in_re(sample + 1e-9f), in_im(0.f);
#pragma GCC unroll 4
    for (int s = 0; s < 4; ++s) {
      in_re = xsimd::fnma(pole_im, im[s], xsimd::fma(pole_re, re[s], in_re));
      in_im = xsimd::fma(pole_im, re[s], xsimd::fma(pole_re, im[s], in_im));
      re[s] = in_re, im[s] = in_im;
    }
  }

  Vector magnitude() const { return xsimd::sqrt(re[3] * re[3] + im[3] * im[3]); }
};

void modulation(const ModulationBank& m, const float* x, int frames, ModulationFrame* out) {
  constexpr int kFilters = ModulationBank::kFilters, kHop = ModulationBank::kHop;
  constexpr int kOverlap = ModulationBank::kFrame / kHop;
  const Vector zero(0.f);
  for (int band = 0; band < ModulationBank::kBands; band += kLanes) {
    Gammatones g{load(m.pole_re + band),
                 load(m.pole_im + band),
                 {zero, zero, zero, zero},
                 {zero, zero, zero, zero}};
    const Vector gain = load(m.gain + band) * 0.5f;
    Vector envelope[2 + kHop], y1[kFilters], y2[kFilters];
    envelope[kHop] = envelope[kHop + 1] = zero;
    for (int i = 0; i < kFilters; ++i) y1[i] = y2[i] = zero;
    const float* next = x;

    for (int hop = 0; hop < frames + kOverlap - 1; ++hop) {
      envelope[0] = envelope[kHop], envelope[1] = envelope[kHop + 1];
      for (int n = 0; n < kHop; ++n) {  // Each millisecond is the mean of two magnitudes.
        Vector sum = zero;
        for (int half = 0; half < 2; ++half) {
          for (int i = 0; i < m.samples_per_ms / 2; ++i) g.step(*next++);
          sum += g.magnitude();
        }
        envelope[2 + n] = sum * gain;
      }

      // The hop lies in a different quarter of each of four frames.
      const auto add_to_frames = [&](int row, const Vector(&quarters)[kOverlap]) {
        for (int q = 0; q < kOverlap; ++q) {
          if (hop - q < 0 || hop - q >= frames) continue;
          float* place = out[hop - q][row] + band;
          (q == 0 ? quarters[q] : quarters[q] + load(place)).store_unaligned(place);
        }
      };
      for (int i = 0; i < kFilters; ++i) {
        Vector energies[kOverlap] = {zero, zero, zero, zero}, last = y1[i], before = y2[i];
        for (int n = 0; n < kHop; ++n) {
          // As above, the offset stops a decay into denormals.
          const Vector input =
              xsimd::fma(envelope[n + 2] - envelope[n], Vector(m.b0[i]), Vector(1e-12f));
          const Vector y =
              xsimd::fnma(Vector(m.a1[i]), last, xsimd::fnma(Vector(m.a2[i]), before, input));
          before = last, last = y;
#pragma GCC unroll 4
          for (int q = 0; q < kOverlap; ++q) {
            const Vector windowed = y * m.window[q * kHop + n];
            energies[q] = xsimd::fma(windowed, windowed, energies[q]);
          }
        }
        y1[i] = last, y2[i] = before;
        add_to_frames(i, energies);
      }
      Vector sums[kOverlap] = {zero, zero, zero, zero};
      for (int n = 0; n < kHop; ++n) {
#pragma GCC unroll 4
        for (int q = 0; q < kOverlap; ++q) {
          sums[q] = xsimd::fma(envelope[n + 2], Vector(m.window[q * kHop + n]), sums[q]);
        }
      }
      add_to_frames(kFilters, sums);
    }

    float window_sum = 0;
    for (const float w : m.window) window_sum += w;
    for (int t = 0; t < frames; ++t) {
      const Vector mean = load(out[t][kFilters] + band) / window_sum;
      (mean * mean).store_unaligned(out[t][kFilters] + band);
    }
  }
}

}  // namespace
}  // namespace voxgauge::simd
