// Convolution as a register-tiled matrix product. With channels last, the inputs under one time tap
// are contiguous, so nothing is unfolded or copied.
#pragma once

#include "simd/vector.h"

namespace voxgauge::simd {
namespace {

// Computes kWidth vectors of channels from `channel` on, kPoints output positions at a time.
template <int kPoints, int kWidth>
void convolve_channels(const Convolution& c, int channel) {
  int row = 0, column = 0;
  for (int remaining = c.rows * c.columns; remaining > 0; remaining -= kPoints) {
    const float* inputs[kPoints];
    std::ptrdiff_t places[kPoints];
    Vector sums[kPoints][kWidth];
#pragma GCC unroll 16
    for (int p = 0; p < kPoints; ++p) {
      inputs[p] = c.input + row * c.row_stride + column * c.column_stride;
      places[p] = row * c.output_row_stride + column * c.channels + channel;
      // Spare points in the last tile repeat the last position.
      if (p + 1 < remaining && ++column == c.columns) column = 0, ++row;
#pragma GCC unroll 4
      for (int v = 0; v < kWidth; ++v) sums[p][v] = load(c.bias + channel + v * kLanes);
    }

    const float* weights = c.weights + channel;
    for (int tap = 0; tap < c.time_taps; ++tap) {
      const std::ptrdiff_t end = tap * c.tap_stride + c.span;
#pragma GCC unroll 4
      for (std::ptrdiff_t k = tap * c.tap_stride; k < end; ++k, weights += c.channels) {
        Vector w[kWidth];
#pragma GCC unroll 4
        for (int v = 0; v < kWidth; ++v) w[v] = load(weights + v * kLanes);
#pragma GCC unroll 16
        for (int p = 0; p < kPoints; ++p) {
          const Vector x(inputs[p][k]);
#pragma GCC unroll 4
          for (int v = 0; v < kWidth; ++v) sums[p][v] = xsimd::fma(x, w[v], sums[p][v]);
        }
      }
    }

    const Vector least(c.relu ? 0.f : -__builtin_inff());
    const float* skip = c.skip;
    float* output = c.output;
#pragma GCC unroll 16
    for (int p = 0; p < kPoints; ++p) {
#pragma GCC unroll 4
      for (int v = 0; v < kWidth; ++v) {
        Vector y = xsimd::max(sums[p][v], least);
        if (skip) y += load(skip + places[p] + v * kLanes);
        y.store_unaligned(output + places[p] + v * kLanes);
      }
    }
  }
}

void convolve(const Convolution& c) {
  // Tiles fill the register file: 32 vectors with AVX-512, 16 otherwise.
  for (int channel = 0; channel < c.channels;) {
    const int vectors = (c.channels - channel) / kLanes;
    if constexpr (kLanes == kMaxLanes) {
      const int width = vectors == 4 ? 2 : vectors < 3 ? vectors : 3;
      (width == 1   ? convolve_channels<10, 1>
       : width == 2 ? convolve_channels<8, 2>
                    : convolve_channels<8, 3>)(c, channel);
      channel += width * kLanes;
    } else {
      convolve_channels<6, 2>(c, channel);
      channel += 2 * kLanes;
    }
  }
}

}  // namespace
}  // namespace voxgauge::simd
