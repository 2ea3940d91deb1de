// Kernels that pass once over a signal.
#pragma once

#include "simd/vector.h"

namespace voxgauge::simd {
namespace {

Moments moments(const float* x, std::size_t size) {
  constexpr std::size_t kRun = 1024;  // Short enough for float partial sums to stay accurate.
  double sum = 0;
  Vector peak(0.f);
  for (std::size_t start = 0; start < size; start += kRun) {
    Vector partial(0.f);
    for (std::size_t i = start; i < start + kRun && i < size; i += kLanes) {
      const Vector v = load_padded(x, size, i);
      partial += v;
      peak = xsimd::max(peak, xsimd::abs(v));
    }
    sum += xsimd::reduce_add(partial);
  }
  return {sum, xsimd::reduce_max(peak)};
}

void rescale(const float* x, std::size_t size, float offset, float gain, float* y) {
  for (std::size_t i = 0; i < size; i += kLanes) {
    store_clipped((load_padded(x, size, i) - offset) * gain, y + i, size - i);
  }
}

double block_magnitudes(const float* x, std::size_t blocks, int block_size, float offset,
                        float* sums) {
  double energy = 0;
  for (std::size_t b = 0; b < blocks; ++b, x += block_size) {
    Vector magnitude(0.f), square(0.f);
    for (int i = 0; i < block_size; i += kLanes) {
      const Vector v = load_padded(x, block_size, i, offset) - offset;
      magnitude += xsimd::abs(v);
      square = xsimd::fma(v, v, square);
    }
    sums[b] = xsimd::reduce_add(magnitude);
    energy += xsimd::reduce_add(square);
  }
  return energy;
}

void block_extremes(const float* x, std::size_t blocks, int block_size, Extremes* out) {
  for (std::size_t b = 0; b < blocks; ++b, x += block_size) {
    Vector least = load(x), most = least;
    for (int i = kLanes; i < block_size; i += kLanes) {
      least = xsimd::min(least, load(x + i)), most = xsimd::max(most, load(x + i));
    }
    out[b] = {xsimd::reduce_min(least), xsimd::reduce_max(most)};
  }
}

template <class Function>
inline void transform(float* x, std::size_t size, Function function) {
  for (std::size_t i = 0; i < size; i += kLanes) {
    store_clipped(function(load_padded(x, size, i, 1)), x + i, size - i);
  }
}

void raise(float* x, std::size_t size, float exponent) {
  transform(x, size, [=](Vector v) { return xsimd::exp(xsimd::log(v) * exponent); });
}

void logarithm(float* x, std::size_t size) {
  transform(x, size, [](Vector v) { return xsimd::log(v); });
}

void tanh(float* x, std::size_t size) {
  transform(x, size, [](Vector v) { return xsimd::tanh(v); });
}

int argmax(const float* x, int size) {
  Vector most(x[0]);
  for (int i = 0; i < size; i += kLanes) most = xsimd::max(most, load_padded(x, size, i, x[0]));
  const Vector wanted(xsimd::reduce_max(most));
  for (int i = 0; i < size; i += kLanes) {
    const auto found = (load_padded(x, size, i, x[0]) == wanted).mask();
    if (found) return i + __builtin_ctzll(found);
  }
  return 0;
}

}  // namespace
}  // namespace voxgauge::simd
