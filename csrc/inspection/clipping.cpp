#include "inspection/clipping.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "dsp/envelope.h"

namespace voxgauge::inspection {
namespace {

constexpr int kBlockMs = 10;
// Levels are counted in bins of 0.5 % of the peak, from the top down.
constexpr int kBinsToZero = 200, kBins = 80;
// A pile is compared with this many bins under it, which span several of G.711's steps.
constexpr int kBand = 20;
constexpr int kLeastSamples = 8;
constexpr double kRippledRise = 2.5;

struct Plateau {
  float level = INFINITY;
  std::int64_t samples = 0;
};

// The two directions can clip at different levels. `sign` chooses one.
Plateau find_plateau(std::span<const float> signal, std::span<const dsp::Extremes> blocks,
                     int block, float sign) {
  const auto reach = [&](dsp::Extremes e) { return sign > 0 ? e.most : -e.least; };
  float peak = 0;
  for (const dsp::Extremes e : blocks) peak = std::max(peak, reach(e));
  if (peak < 1e-6f) return {};
  const auto level_of = [&](int bins) { return peak * (kBinsToZero - bins) / kBinsToZero; };
  const float lowest = level_of(kBins), bins_per_unit = kBinsToZero / peak;

  std::array<int, kBins + 2> above{};  // above[i] will count the samples in the top i bins.
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    if (reach(blocks[b]) <= lowest) continue;
    for (const float x : signal.subspan(b * block, block)) {
      if (sign * x > lowest) ++above[1 + int((peak - sign * x) * bins_per_unit)];
    }
  }
  std::partial_sum(above.begin(), above.end(), above.begin());
  const auto under = [&](int bins) { return above[bins + kBand] - above[bins]; };

  if (above[1] >= under(1) + kLeastSamples) return {level_of(1), above[1]};
  // Resampling puts ripples on a plateau, but the count still rises toward it.
  Plateau best;
  double most_excess = 3 * kLeastSamples;
  for (int bins = 2; bins + kBand <= kBins; ++bins) {
    const double excess =
        above[bins] - above[std::max(0, bins - kBand)] - kRippledRise * under(bins);
    if (excess > most_excess) most_excess = excess, best = {level_of(bins), above[bins]};
  }
  return best;
}

}  // namespace

Clipping find_clipping(dsp::Audio audio) {
  const int block = audio.rate_hz / 1000 * kBlockMs;
  const Scratch<dsp::Extremes> blocks = dsp::block_extremes(audio.samples, block);
  const Plateau top = find_plateau(audio.samples, blocks, block, 1);
  const Plateau bottom = find_plateau(audio.samples, blocks, block, -1);
  Scratch<dsp::Run> runs = dsp::runs_where(blocks.size(), [&](int b) {
    return blocks[b].most >= top.level || -blocks[b].least >= bottom.level;
  });
  for (dsp::Run& run : runs) run = {run.start * kBlockMs, run.end * kBlockMs};
  return {top.samples + bottom.samples, std::move(runs)};
}

}  // namespace voxgauge::inspection
