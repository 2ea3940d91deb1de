// The two number formats that convolution runs in. Each lane of the sums is one output channel.
#pragma once

#include "simd/vector.h"

namespace voxgauge::simd {
namespace {

template <class Input>
struct Arithmetic;

template <>
struct Arithmetic<float> {
  static constexpr int kStep = 1;  // Inputs taken at a time.
  using Sums = Vector;
  using Weights = Vector;

  static Sums start(const float* bias) { return load(bias); }
  static Weights weights(const float* p) { return load(p); }
  static Vector spread(const float* x) { return Vector(*x); }
  static Sums multiply_add(Vector x, Weights w, Sums sums) { return xsimd::fma(x, w, sums); }
  static Vector finish(Sums sums, Vector, Vector) { return sums; }
};

// Sums are exact, so every instruction set gives the same ones. xsimd has no widening product.
template <>
struct Arithmetic<Fixed> {
  static constexpr int kStep = 2;
  using Sums = xsimd::batch<std::int32_t>;

  static Sums start(const float*) { return Sums(0); }
  static Sums spread(const Fixed* x) {
    std::int32_t pair;
    std::memcpy(&pair, x, sizeof pair);
    return Sums(pair);
  }
  static Vector finish(Sums sums, Vector gain, Vector bias) {
    return xsimd::fma(xsimd::to_float(sums), gain, bias);
  }

#if XSIMD_WITH_NEON
  using Weights = int16x4x2_t;
  static Weights weights(const Fixed* p) { return vld2_s16(p); }
  static Sums multiply_add(Sums x, Weights w, Sums sums) {
    const int16x4_t pair = vreinterpret_s16_s32(vget_low_s32(x));
    return vmlal_lane_s16(vmlal_lane_s16(sums, w.val[0], pair, 0), w.val[1], pair, 1);
  }
#else
  using Weights = Sums;
  static Weights weights(const Fixed* p) {
    return xsimd::bitwise_cast<std::int32_t>(xsimd::batch<Fixed>::load_unaligned(p));
  }
  static Sums multiply_add(Sums x, Weights w, Sums sums) {
#if defined(__AVX512VNNI__)
    // With the intrinsic, GCC 12 copies every sum in and out of another register at each step.
    asm("vpdpwssd %2, %1, %0" : "+v"(sums.data) : "v"(x.data), "v"(w.data));
    return sums;
#elif XSIMD_WITH_AVX512BW
    return sums + Sums(_mm512_madd_epi16(x, w));
#elif XSIMD_WITH_AVX2
    return sums + Sums(_mm256_madd_epi16(x, w));
#elif XSIMD_WITH_SSE2
    return sums + Sums(_mm_madd_epi16(x, w));
#else
    return sums + (x << 16 >> 16) * (w << 16 >> 16) + (x >> 16) * (w >> 16);
#endif
  }
#endif
};

// For an input that is used only once.
template <class Input, class Weights, class Sums>
inline Sums multiply_add_from(const Input* x, Weights w, Sums sums) {
#if defined(__AVX512VNNI__)
  // The instruction can spread the pair as it loads it, which compilers do not see.
  using Pair = const Fixed[2];
  asm("vpdpwssd %2%{1to16%}, %1, %0"
      : "+v"(sums.data)
      : "v"(w.data), "m"(*reinterpret_cast<Pair*>(x)));
  return sums;
#else
  return Arithmetic<Input>::multiply_add(Arithmetic<Input>::spread(x), w, sums);
#endif
}

using Wide [[gnu::vector_size(sizeof(Vector))]] = std::int32_t;
using Narrow [[gnu::vector_size(sizeof(Vector) / 2)]] = Fixed;

inline Vector activations(const float* p) { return load(p); }

inline Vector activations(const Fixed* p) {
  Narrow narrow;
  std::memcpy(&narrow, p, sizeof narrow);
  return xsimd::to_float(
             std::bit_cast<xsimd::batch<std::int32_t>>(__builtin_convertvector(narrow, Wide))) *
         (1 / kFixedOne);
}

inline void store(Vector v, float* p) { v.store_unaligned(p); }

// `v` is already in units of 1 / kFixedOne.
inline void store(Vector v, Fixed* p) {
#if XSIMD_WITH_AVX512BW
  // What does not fit in 32 bits becomes the lowest integer, so the top needs a limit of its own.
  const __m512i whole = _mm512_cvtps_epi32(xsimd::min(v, Vector(32767.f)));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(p), _mm512_cvtsepi32_epi16(whole));
#elif XSIMD_WITH_AVX2
  const __m256i whole = _mm256_cvtps_epi32(xsimd::min(v, Vector(32767.f)));
  _mm_storeu_si128(
      reinterpret_cast<__m128i*>(p),
      _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1)));
#else
  const auto whole = xsimd::nearbyint_as_int(xsimd::clip(v, Vector(-32768.f), Vector(32767.f)));
  const Narrow narrow = __builtin_convertvector(Wide(whole.data), Narrow);
  std::memcpy(p, &narrow, sizeof narrow);
#endif
}

// What a value of one is stored as.
template <class Value>
inline constexpr float kUnit = std::is_same_v<Value, Fixed> ? kFixedOne : 1;

inline void to_fixed(const float* x, std::size_t size, Fixed* y) {
  for (std::size_t i = 0; i < size; i += kLanes) store(load(x + i) * kFixedOne, y + i);
}

inline void smooth(const Fixed* x, std::ptrdiff_t lag, std::size_t size, Fixed* y) {
  using Halves = xsimd::batch<std::uint16_t>;
  const auto at = [=](std::size_t n) {
    return Halves::load_unaligned(reinterpret_cast<const std::uint16_t*>(x + n));
  };
  std::size_t n = 0;
  for (; n + Halves::size <= size; n += Halves::size) {
    xsimd::avgr(xsimd::avgr(at(n), at(n + 2 * lag)), at(n + lag))
        .store_unaligned(reinterpret_cast<std::uint16_t*>(y + n));
  }
  const auto mean = [](std::uint16_t a, std::uint16_t b) { return (a + b + 1) / 2; };
  for (; n < size; ++n) y[n] = mean(mean(x[n], x[n + 2 * lag]), x[n + lag]);
}

}  // namespace
}  // namespace voxgauge::simd
