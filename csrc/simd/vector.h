// The vector type of the instruction set being compiled, and helpers for working on one frame per
// lane. Like the kernels, everything here has internal linkage.
#pragma once

#include <bit>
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
[[gnu::noinline, maybe_unused]] Vector load_edge(const float* x, std::ptrdiff_t size,
                                                 std::ptrdiff_t start, float fill) {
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

// Interleaves units of kUnit lanes from the low (kHalf = 0) or high half of each kSpan lanes.
template <int kUnit, int kSpan, int kHalf, int... kLane>
inline Vector interleave(Vector a, Vector b, std::integer_sequence<int, kLane...>) {
  return __builtin_shufflevector(
      a.data, b.data,
      (kLane / kSpan * kSpan + kHalf * kSpan / 2 + kLane % kUnit +
       kLane % kSpan / kUnit / 2 * kUnit + kLane / kUnit % 2 * kLanes)...);
}

// Transposes each tile of kSpan by kSpan, in units of kUnit by kUnit, by perfect shuffles.
template <int kUnit, int kSpan, int kRounds = std::countr_zero(unsigned{kSpan / kUnit})>
[[gnu::always_inline]] inline void transpose_tiles(Vector (&block)[kLanes]) {
  if constexpr (kRounds > 0) {
    constexpr auto kEach = std::make_integer_sequence<int, kLanes>();
    Vector next[kLanes];
#pragma GCC unroll 8
    for (int i = 0; i < kLanes / 2; ++i) {
      const int tile = 2 * i / kSpan * kSpan, row = i % (kSpan / 2);
      const Vector a = block[tile + row], b = block[tile + row + kSpan / 2];
      Vector* pair = next + tile + row + row / kUnit * kUnit;
      pair[0] = interleave<kUnit, kSpan, 0>(a, b, kEach);
      pair[kUnit] = interleave<kUnit, kSpan, 1>(a, b, kEach);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) block[i] = next[i];
    transpose_tiles<kUnit, kSpan, kRounds - 1>(block);
  }
}

// In two stages, since AVX2 moves single lanes quickly only within 128 bits.
[[gnu::always_inline]] inline void transpose(Vector (&block)[kLanes]) {
  transpose_tiles<1, 4>(block);
  transpose_tiles<4, kLanes>(block);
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
