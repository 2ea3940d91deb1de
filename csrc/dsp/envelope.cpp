#include "dsp/envelope.h"

#include <algorithm>
#include <numbers>

#include "simd/dispatch.h"

namespace voxgauge::dsp {

Scratch<float> frame_magnitudes(std::span<const float> signal, int block, int span) {
  const std::ptrdiff_t blocks = signal.size() / block;
  Scratch<float> sums(blocks), frames(std::max<std::ptrdiff_t>(0, blocks - span + 1));
  const simd::Kernels& kernels = simd::kernels();
  kernels.block_magnitudes(signal.data(), blocks, block, 0, sums.data());
  const Scratch<float> box(span, 1.f / (block * span));
  kernels.slide(sums.data(), box.data(), span, frames.size(), frames.data());
  return frames;
}

Scratch<float> frame_powers(std::span<const float> signal, int block, int span) {
  const auto squares = room_for(signal.size());
  std::ranges::transform(signal, squares.get(), [](float x) { return x * x; });
  return frame_magnitudes({squares.get(), signal.size()}, block, span);
}

Scratch<Extremes> block_extremes(std::span<const float> signal, int block) {
  Scratch<Extremes> extremes(signal.size() / block);
  simd::kernels().block_extremes(signal.data(), extremes.size(), block, extremes.data());
  return extremes;
}

void to_decibels(std::span<float> powers, float floor) {
  const simd::Kernels& kernels = simd::kernels();
  kernels.rescale(powers.data(), powers.size(), -floor, 1, powers.data());
  kernels.logarithm(powers.data(), powers.size());
  kernels.rescale(powers.data(), powers.size(), 0, 10 / std::numbers::ln10, powers.data());
}

}  // namespace voxgauge::dsp
