// Sums of lagged products: filtering, autocorrelation, and the search for repeats.
#pragma once

#include "simd/vector.h"

namespace voxgauge::simd {
namespace {

// sums[i] = the sum over n of x[n] * x[n - first_lag - i].
template <int kCount>
inline void correlate(const Vector* x, int length, int first_lag, Vector (&sums)[kCount]) {
  for (Vector& sum : sums) sum = Vector(0.f);
#pragma GCC unroll 8
  for (int n = 0; n < length; ++n) {
#pragma GCC unroll 16
    for (int i = 0; i < kCount; ++i) sums[i] = xsimd::fma(x[n], x[n - first_lag - i], sums[i]);
  }
}

void slide(const float* x, const float* taps, int tap_count, std::size_t count, float* y) {
  constexpr int kGroup = 8;
  std::size_t n = 0;
  for (; n + kGroup * kLanes <= count; n += kGroup * kLanes) {
    Vector sums[kGroup];
    for (Vector& sum : sums) sum = Vector(0.f);
    for (int k = 0; k < tap_count; ++k) {
#pragma GCC unroll 8
      for (int g = 0; g < kGroup; ++g) {
        sums[g] = xsimd::fma(load(x + n + g * kLanes + k), Vector(taps[k]), sums[g]);
      }
    }
    for (int g = 0; g < kGroup; ++g) sums[g].store_unaligned(y + n + g * kLanes);
  }
  for (; n < count; n += kLanes) {
    Vector sum(0.f);
    for (int k = 0; k < tap_count; ++k) {
      sum = xsimd::fma(load_padded(x, count + tap_count - 1, n + k), Vector(taps[k]), sum);
    }
    store_clipped(sum, y + n, count - n);
  }
}

void autocorrelations(const Framing& f, const float* window, int length, int lags, float* out) {
  constexpr int kGroup = 8;
  Vector padded[kGroup + kAutocorrelationLimit], sums[kMaxLanes];
  for (int n = 0; n < kGroup; ++n) padded[n] = Vector(0.f);
  Vector* x = padded + kGroup;
  for (int frame = 0; frame < f.frames; frame += kLanes) {
    load_frames(f, frame, length, x);
    for (int n = 0; n < length; ++n) x[n] *= window[n];
    for (int first = 0; first < lags; first += kMaxLanes) {
      const int count = lags - first < kMaxLanes ? lags - first : kMaxLanes;
      for (int i = 0; i < count; i += kGroup) {
        Vector group[kGroup];
        correlate(x + first + i, length - first - i, first + i, group);
        for (int g = 0; g < kGroup; ++g) sums[i + g] = group[g];
      }
      store_frames(f, frame, sums, count, out + first, lags);
    }
  }
}

// Frames overlap by all but one block, so each block's products are summed once and shared.
void best_matches(const float* x, std::ptrdiff_t size, const LagSearch& s, int frames, float* out) {
  constexpr int kBlock = LagSearch::kBlock, kRing = LagSearch::kMaxBlocks;
  constexpr float kFloor = 1;  // Signals are in 16-bit units.
  for (int t = 0; t < frames; ++t) out[t] = 0;
  for (int lag = s.first_lag; lag < s.first_lag + s.lags; lag += kLanes) {
    const Vector zero(0.f);
    Vector products[kRing], energies[kRing];
    for (int block = 0; block < frames + s.blocks - 1; ++block) {
      const std::ptrdiff_t start = std::ptrdiff_t(block) * kBlock;
      Vector product[4] = {zero, zero, zero, zero}, energy[4] = {zero, zero, zero, zero};
      const auto add = [&](int n, Vector later) {
        product[n % 4] = xsimd::fma(later, Vector(x[start + n]), product[n % 4]);
        energy[n % 4] = xsimd::fma(later, later, energy[n % 4]);
      };
      if (start + lag + kBlock + kLanes <= size) {
#pragma GCC unroll 32
        for (int n = 0; n < kBlock; ++n) add(n, load(x + start + lag + n));
      } else {
#pragma GCC unroll 32
        for (int n = 0; n < kBlock; ++n) add(n, load_padded(x, size, start + lag + n));
      }
      products[block % kRing] = (product[0] + product[1]) + (product[2] + product[3]);
      energies[block % kRing] = (energy[0] + energy[1]) + (energy[2] + energy[3]);
      const int t = block - s.blocks + 1;
      if (t < 0) continue;
      Vector sum(0.f), later_energy(kFloor);
      for (unsigned b = t; b <= unsigned(block); ++b)
        sum += products[b % kRing], later_energy += energies[b % kRing];
      const Vector match = sum * xsimd::abs(sum) / later_energy;
      out[t] = xsimd::reduce_max(xsimd::max(match, Vector(out[t])));
    }
  }
  for (int t = 0; t < frames; ++t) {
    Vector energy(0.f);
    for (int n = 0; n < s.blocks * kBlock; n += kLanes) {
      const Vector v = load(x + std::ptrdiff_t(t) * kBlock + n);
      energy = xsimd::fma(v, v, energy);
    }
    out[t] = __builtin_sqrtf(out[t] / (xsimd::reduce_add(energy) + kFloor));
  }
}

}  // namespace
}  // namespace voxgauge::simd
