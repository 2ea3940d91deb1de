// The vector type of the instruction set being compiled, and helpers for working on one frame per
// lane. Like the kernels, everything here has internal linkage.
#pragma once

#include <cstring>
#include <xsimd/xsimd.hpp>

#include "simd/kernels.h"

namespace voxgauge::simd {
namespace {

using Vector = xsimd::batch<float>;
constexpr int kLanes = Vector::size;
static_assert(kMaxLanes % kLanes == 0);

inline Vector load(const float* p) { return Vector::load_unaligned(p); }

// Out of line, since unrolled loops would each carry many copies of it.
[[gnu::noinline]] Vector load_edge(const float* x, std::ptrdiff_t size, std::ptrdiff_t start,
                                   float fill) {
  float lanes[kLanes];
  for (int i = 0; i < kLanes; ++i) {
    lanes[i] = start + i >= 0 && start + i < size ? x[start + i] : fill;
  }
  return load(lanes);
}

// Elements start .. start + kLanes of x, with `fill` wherever that is outside x.
inline Vector load_padded(const float* x, std::ptrdiff_t size, std::ptrdiff_t start,
                          float fill = 0) {
  if (start >= 0 && start + kLanes <= size) [[likely]] {
    return load(x + start);
  }
  return load_edge(x, size, start, fill);
}

// Stores as many lanes as there is room for.
inline void store_clipped(Vector v, float* p, std::ptrdiff_t room) {
  if (room >= kLanes) [[likely]] {
    v.store_unaligned(p);
    return;
  }
  float lanes[kLanes];
  v.store_unaligned(lanes);
  std::memcpy(p, lanes, room * sizeof(float));
}

// Interleaves the low (kHalf = 0) or high halves of two vectors. xsimd's zip takes three
// instructions on AVX-512; the compiler's own shuffle takes one.
template <int kHalf, int... kLane>
inline Vector interleave(Vector a, Vector b, std::integer_sequence<int, kLane...>) {
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(a.data, b.data,
                                 (kHalf * kLanes / 2 + kLane / 2 + kLane % 2 * kLanes)...);
#else
  return kHalf ? xsimd::zip_hi(a, b) : xsimd::zip_lo(a, b);
#endif
}

// Transposes a square block by log2(kLanes) perfect shuffles.
[[gnu::always_inline]] inline void transpose(Vector (&block)[kLanes]) {
  constexpr auto kEach = std::make_integer_sequence<int, kLanes>();
#pragma GCC unroll 4
  for (int round = 1; round < kLanes; round *= 2) {
    Vector next[kLanes];
#pragma GCC unroll 8
    for (int i = 0; i < kLanes / 2; ++i) {
      next[2 * i] = interleave<0>(block[i], block[i + kLanes / 2], kEach);
      next[2 * i + 1] = interleave<1>(block[i], block[i + kLanes / 2], kEach);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) block[i] = next[i];
  }
}

// Loads kLanes frames from `frame` on, so that samples[n] holds sample n of each.
// `length` is a multiple of kMaxLanes.
inline void load_frames(const Framing& f, int frame, int length, Vector* samples) {
  std::ptrdiff_t starts[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::ptrdiff_t t = frame + lane < f.frames ? frame + lane : f.frames - 1;
    starts[lane] = f.first + t * f.hop + (f.lags ? f.lags[t] : 0);
  }
  for (int n = 0; n < length; n += kLanes) {
    Vector block[kLanes];
#pragma GCC unroll 16
    for (int lane = 0; lane < kLanes; ++lane) {
      block[lane] = load_padded(f.signal, f.size, starts[lane] + n);
    }
    transpose(block);
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) samples[n + i] = block[i];
  }
}

// The reverse: writes `count` values to the row of each frame from `frame` on.
inline void store_frames(const Framing& f, int frame, const Vector* values, int count, float* rows,
                         std::ptrdiff_t stride) {
  for (int n = 0; n < count; n += kLanes) {
    Vector block[kLanes];
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) block[i] = n + i < count ? values[n + i] : Vector(0.f);
    transpose(block);
    for (int lane = 0; lane < kLanes && frame + lane < f.frames; ++lane) {
      store_clipped(block[lane], rows + (frame + lane) * stride + n, count - n);
    }
  }
}

}  // namespace
}  // namespace voxgauge::simd
