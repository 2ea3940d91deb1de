#include "call/recent.h"

#include "simd/dispatch.h"

namespace voxgauge::call {
namespace {

constexpr int kFlatBlocks = 4;
// About 75 dB under the speech, where there is only a resampler's ripple.
constexpr float kFlatShare = 1e-4f;
constexpr float kPeakMemory = 0.999f;  // It falls by 2 dB in 10 s.

}  // namespace

void Recent::hear(const Heard& heard, int rate_hz) {
  const Step& step = *heard.step;
  moments[++newest] = {step.power, step.speech, step.concealed, step.slow, step.fast, heard.gap};

  const int block = rate_hz / 1000 * kBlockMs;
  std::array<simd::Extremes, kBlocksPerStep> extremes{};
  const std::size_t blocks = std::min(heard.samples.size() / block, extremes.size());
  simd::kernels().block_extremes(heard.samples.data(), blocks, block, extremes.data());

  float total = 0, least = INFINITY;
  for (int first = 0; first < kBlocksPerStep; first += kFlatBlocks) {
    float sum = 0;
    for (int b = first; b < first + kFlatBlocks; ++b) {
      sum += ranges[newest * kBlocksPerStep + b] = extremes[b].most - extremes[b].least;
    }
    total += sum, least = std::min(least, sum);
  }
  peak_range = std::max(total / kBlocksPerStep, peak_range * kPeakMemory);
  is_flat.push(least / kFlatBlocks <= kFlatShare * peak_range || step.power == 0);
}

}  // namespace voxgauge::call
