#include "dsp/envelope.h"

#include <algorithm>
#include <numbers>

#include "simd/dispatch.h"

namespace voxgauge::dsp {

std::vector<float> frame_magnitudes(std::span<const float> signal, int block, int span) {
  const std::ptrdiff_t blocks = signal.size() / block;
  std::vector<float> sums(blocks), frames(std::max<std::ptrdiff_t>(0, blocks - span + 1));
  const simd::Kernels& kernels = simd::kernels();
  kernels.block_magnitudes(signal.data(), blocks, block, 0, sums.data());
  const std::vector<float> box(span, 1.f / (block * span));
  kernels.slide(sums.data(), box.data(), span, frames.size(), frames.data());
  return frames;
}

std::vector<float> frame_powers(std::span<const float> signal, int block, int span) {
  thread_local std::vector<float> squares;
  squares.resize(signal.size());
  std::ranges::transform(signal, squares.begin(), [](float x) { return x * x; });
  return frame_magnitudes(squares, block, span);
}

void to_decibels(std::span<float> powers, float floor) {
  const simd::Kernels& kernels = simd::kernels();
  kernels.rescale(powers.data(), powers.size(), -floor, 1, powers.data());
  kernels.logarithm(powers.data(), powers.size());
  kernels.rescale(powers.data(), powers.size(), 0, 10 / std::numbers::ln10, powers.data());
}

}  // namespace voxgauge::dsp
