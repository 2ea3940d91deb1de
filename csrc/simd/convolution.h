// Convolution as a register-tiled matrix product. With channels last, the inputs under one time tap
// are contiguous, so nothing is unfolded or copied.
#pragma once

#include "simd/arithmetic.h"

namespace voxgauge::simd {
namespace {

// A tile's loops are unrolled whole, to keep its sums in registers. Under the address sanitizer
// that would take minutes to compile.
#ifdef __SANITIZE_ADDRESS__
constexpr int kUnrolled = 1;
#else
constexpr int kUnrolled = 16;
#endif

// Computes kWidth vectors of channels, from `channel` on, at kPoints evenly spaced places.
template <int kPoints, int kWidth, class Input, class Output>
[[gnu::always_inline]] inline void convolve_tile(const Convolution<Input, Output>& c, int channel,
                                                 std::ptrdiff_t from, std::ptrdiff_t input_step,
                                                 std::ptrdiff_t to, std::ptrdiff_t output_step) {
  using A = Arithmetic<Input>;
  typename A::Sums sums[kPoints][kWidth];
#pragma GCC unroll kUnrolled
  for (int p = 0; p < kPoints; ++p) {
#pragma GCC unroll kUnrolled
    for (int v = 0; v < kWidth; ++v) sums[p][v] = A::start(c.bias + channel + v * kLanes);
  }

  const Input* weights = c.weights + channel * A::kStep;
  const std::ptrdiff_t weights_step = c.channels * A::kStep;
  for (int tap = 0; tap < c.time_taps; ++tap) {
    const Input *input = c.input + from + tap * c.tap_stride, *end = input + c.span;
#pragma GCC unroll 1
    for (; input < end; input += A::kStep, weights += weights_step) {
      typename A::Weights w[kWidth];
#pragma GCC unroll kUnrolled
      for (int v = 0; v < kWidth; ++v) w[v] = A::weights(weights + v * kLanes * A::kStep);
#pragma GCC unroll kUnrolled
      for (int p = 0; p < kPoints; ++p) {
        if constexpr (kWidth == 1) {
          sums[p][0] = multiply_add_from(input + p * input_step, w[0], sums[p][0]);
          continue;
        }
        const auto x = A::spread(input + p * input_step);
#pragma GCC unroll kUnrolled
        for (int v = 0; v < kWidth; ++v) sums[p][v] = A::multiply_add(x, w[v], sums[p][v]);
      }
    }
  }

  const Vector least(c.relu ? 0.f : -__builtin_inff());
  const Vector gain(c.weight_step / kFixedOne * kUnit<Output>);
  const Input* const skip = c.skip;
  Output* const output = c.output;
#pragma GCC unroll kUnrolled
  for (int v = 0; v < kWidth; ++v) {
    const Vector bias = load(c.bias + channel + v * kLanes) * kUnit<Output>;
#pragma GCC unroll kUnrolled
    for (int p = 0; p < kPoints; ++p) {
      const std::ptrdiff_t place = to + p * output_step + channel + v * kLanes;
      Vector y = xsimd::max(A::finish(sums[p][v], gain, bias), least);
      if (skip) y += activations(skip + place) * kUnit<Output>;
      store(y, output + place);
    }
  }
}

// A line of `count` outputs, along frequency or along time. If the last tile would not be full, it
// overlaps the one before. kStep is `input_step`, where that is worth knowing in advance.
template <int kPoints, int kWidth, int kStep, class Input, class Output>
void convolve_line(const Convolution<Input, Output>& c, int channel, int count, std::ptrdiff_t from,
                   std::ptrdiff_t input_step, std::ptrdiff_t to, std::ptrdiff_t output_step) {
  if constexpr (kPoints > 1) {
    if (count < kPoints) {
      return convolve_line<kPoints / 2, kWidth, 0>(c, channel, count, from, input_step, to,
                                                   output_step);
    }
  }
  if (kStep) input_step = kStep;
  for (int next = 0; next < count; next += kPoints) {
    const int first = next + kPoints <= count ? next : count - kPoints;
    convolve_tile<kPoints, kWidth>(c, channel, from + first * input_step, input_step,
                                   to + first * output_step, output_step);
  }
}

template <int kPoints, int kWidth, class Input, class Output>
void convolve_channels(const Convolution<Input, Output>& c, int channel) {
  if (c.columns == 1) {
    return convolve_line<kPoints, kWidth, 0>(c, channel, c.rows, 0, c.row_stride, 0,
                                             c.output_row_stride);
  }
  // With the usual steps between columns known, the inputs' addresses need no registers.
  auto line = convolve_line<kPoints, kWidth, 0, Input, Output>;
  if constexpr (std::is_same_v<Output, Fixed> && kWidth <= 2) {
    if (c.column_stride == 4) line = convolve_line<kPoints, kWidth, 4>;
    if (c.column_stride == 32) line = convolve_line<kPoints, kWidth, 32>;
  }
  for (int row = 0; row < c.rows; ++row) {
    line(c, channel, c.columns, row * c.row_stride, c.column_stride, row * c.output_row_stride,
         c.channels);
  }
}

template <class Input, class Output>
void convolve(const Convolution<Input, Output>& c) {
  // Tiles fill the register file: 32 vectors with AVX-512, 16 otherwise.
  for (int channel = 0; channel < c.channels;) {
    const int vectors = (c.channels - channel) / kLanes;
    if constexpr (kLanes == kMaxLanes) {
      const int width = vectors == 4 ? 2 : vectors < 3 ? vectors : 3;
      if (width == 1 && c.columns >= 16) convolve_channels<16, 1>(c, channel);
      if (width == 1 && c.columns < 16) convolve_channels<12, 1>(c, channel);
      if (width == 2) convolve_channels<8, 2>(c, channel);
      if (width == 3) convolve_channels<8, 3>(c, channel);
      channel += width * kLanes;
    } else {
      // A 16-bit product needs a register of its own before it is added.
      convolve_channels<std::is_same_v<Input, float> ? 6 : 4, 2>(c, channel);
      channel += 2 * kLanes;
    }
  }
}

}  // namespace
}  // namespace voxgauge::simd
