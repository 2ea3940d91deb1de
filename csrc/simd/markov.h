// The inner loops of a hidden Markov model with mixture emissions, with one state per lane.
#pragma once

#include "simd/elementwise.h"

namespace voxgauge::simd {
namespace {

// e^x for x <= 0. It stops well above the denormal numbers, which are slow and would count for
// nothing beside the largest term of a sum.
inline Vector decay(Vector x) { return xsimd::exp(xsimd::max(x, Vector(-40.f))); }

void exponential(float* x, std::size_t size) { transform(x, size, decay); }

void mix(const float* scores, int frames, int components, int states, float* out) {
  for (int t = 0; t < frames; ++t, scores += components * states, out += states) {
    for (int s = 0; s < states; s += kLanes) {
      Vector most = load(scores + s), sum(0.f);
      for (int k = 1; k < components; ++k) most = xsimd::max(most, load(scores + k * states + s));
      for (int k = 0; k < components; ++k) sum += decay(load(scores + k * states + s) - most);
      (most + xsimd::log(sum)).store_unaligned(out + s);
    }
  }
}

double propagate(const MarkovPass& p) {
  alignas(64) float prior[MarkovPass::kMaxStates], shares[MarkovPass::kMaxStates];
  std::memcpy(prior, p.first, p.states * sizeof(float));
  double total = 0;
  for (std::ptrdiff_t t = 0; t < p.frames; ++t) {
    const float* emissions = p.emissions + t * p.stride;
    if (p.priors) std::memcpy(p.priors + t * p.stride, prior, p.states * sizeof(float));
    Vector most = load(prior) + load(emissions), sum(0.f);
    for (int s = kLanes; s < p.states; s += kLanes)
      most = xsimd::max(most, load(prior + s) + load(emissions + s));
    const float shift = xsimd::reduce_max(most);
    for (int s = 0; s < p.states; s += kLanes) {
      const Vector share = decay(load(prior + s) + load(emissions + s) - shift);
      share.store_aligned(shares + s);
      sum += share;
    }
    total += shift;
    if (t + 1 == p.frames) return total + __builtin_log(xsimd::reduce_add(sum));

    for (int s = 0; s < p.states; s += kLanes) {
      Vector sums[4] = {Vector(0.f), Vector(0.f), Vector(0.f), Vector(0.f)};
      for (int from = 0; from < p.states; from += 4) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
          sums[i] = xsimd::fma(load(p.transitions + (from + i) * p.states + s),
                               Vector(shares[from + i]), sums[i]);
        }
      }
      xsimd::log((sums[0] + sums[1]) + (sums[2] + sums[3])).store_aligned(prior + s);
    }
  }
  return total;
}

}  // namespace
}  // namespace voxgauge::simd
