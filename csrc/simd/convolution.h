// Convolution as a register-tiled matrix product. With channels last, the inputs under one time tap
// are contiguous, so nothing is unfolded or copied.
#pragma once

#include "simd/arithmetic.h"

namespace voxgauge::simd {
namespace {

// Computes kWidth vectors of channels from `channel` on, kPoints output positions at a time.
template <int kPoints, int kWidth, class Input, class Output>
void convolve_channels(const Convolution<Input, Output>& c, int channel) {
  using A = Arithmetic<Input>;
  int row = 0, column = 0;
  for (int remaining = c.rows * c.columns; remaining > 0; remaining -= kPoints) {
    const Input* inputs[kPoints];
    std::ptrdiff_t places[kPoints];
    typename A::Sums sums[kPoints][kWidth];
#pragma GCC unroll 16
    for (int p = 0; p < kPoints; ++p) {
      inputs[p] = c.input + row * c.row_stride + column * c.column_stride;
      places[p] = row * c.output_row_stride + column * c.channels + channel;
      // Spare points in the last tile repeat the last position.
      if (p + 1 < remaining && ++column == c.columns) column = 0, ++row;
#pragma GCC unroll 4
      for (int v = 0; v < kWidth; ++v) sums[p][v] = A::start(c.bias + channel + v * kLanes);
    }

    const Input* weights = c.weights + channel * A::kStep;
    for (int tap = 0; tap < c.time_taps; ++tap) {
      const std::ptrdiff_t end = tap * c.tap_stride + c.span;
#pragma GCC unroll 4
      for (std::ptrdiff_t k = tap * c.tap_stride; k < end;
           k += A::kStep, weights += c.channels * A::kStep) {
        typename A::Weights w[kWidth];
#pragma GCC unroll 4
        for (int v = 0; v < kWidth; ++v) w[v] = A::weights(weights + v * kLanes * A::kStep);
#pragma GCC unroll 16
        for (int p = 0; p < kPoints; ++p) {
          const auto x = A::spread(inputs[p] + k);
#pragma GCC unroll 4
          for (int v = 0; v < kWidth; ++v) sums[p][v] = A::multiply_add(x, w[v], sums[p][v]);
        }
      }
    }

    const Vector least(c.relu ? 0.f : -__builtin_inff());
    const Input* skip = c.skip;
    const float *bias = c.bias + channel, gain = c.weight_step / kFixedOne;
    Output* output = c.output;
#pragma GCC unroll 16
    for (int p = 0; p < kPoints; ++p) {
#pragma GCC unroll 4
      for (int v = 0; v < kWidth; ++v) {
        Vector y = xsimd::max(A::finish(sums[p][v], gain, bias + v * kLanes), least);
        if (skip) y += activations(skip + places[p] + v * kLanes);
        store(y, output + places[p] + v * kLanes);
      }
    }
  }
}

template <class Input, class Output>
void convolve(const Convolution<Input, Output>& c) {
  // Tiles fill the register file: 32 vectors with AVX-512, 16 otherwise.
  for (int channel = 0; channel < c.channels;) {
    const int vectors = (c.channels - channel) / kLanes;
    if constexpr (kLanes == kMaxLanes) {
      const int width = vectors == 4 ? 2 : vectors < 3 ? vectors : 3;
      if (width == 1) convolve_channels<10, 1>(c, channel);
      if (width == 2) convolve_channels<8, 2>(c, channel);
      if (width == 3) convolve_channels<8, 3>(c, channel);
      channel += width * kLanes;
    } else {
      // A 16-bit product needs a register of its own before it is added.
      convolve_channels<std::is_same_v<Input, float> ? 6 : 5, 2>(c, channel);
      channel += 2 * kLanes;
    }
  }
}

}  // namespace
}  // namespace voxgauge::simd
