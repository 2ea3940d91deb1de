#include "dsp/speech_level.h"

#include <algorithm>
#include <cmath>

#include "base/scratch.h"
#include "simd/dispatch.h"

namespace voxgauge::dsp {
namespace {

constexpr double kBlockS = 0.002, kTimeConstantS = 0.03, kHangoverS = 0.2;
constexpr double kMarginDb = 15.9;
constexpr int kThresholds = 16;        // An octave apart.
constexpr double kLeastPower = 1e-20;  // Below this, squares leave the range of a float.

std::size_t active_blocks(std::span<const float> envelope, float threshold, int hangover) {
  std::size_t count = 0;
  int hold = 0;
  for (const float value : envelope) {
    hold = value >= threshold ? hangover + 1 : hold;
    count += hold > 0;
    hold -= hold > 0;
  }
  return count;
}

}  // namespace

double SpeechLevel::dbov() const { return 10 * std::log10(power); }

SpeechLevel speech_level(std::span<const float> signal, int rate_hz) {
  const int block = std::lround(kBlockS * rate_hz);
  const std::size_t blocks = signal.size() / block;
  if (blocks == 0) return {};
  const simd::Kernels& kernels = simd::kernels();
  const float offset = kernels.moments(signal.data(), signal.size()).sum / signal.size();

  Scratch<float> envelope(blocks);
  const double energy =
      kernels.block_magnitudes(signal.data(), blocks, block, offset, envelope.data());
  const double mean_power = energy / (blocks * block);
  if (!(mean_power > kLeastPower)) return {.offset = offset};

  const double decay = std::exp(-block / (kTimeConstantS * rate_hz));
  double once = 0, twice = 0, peak = 0;
  for (float& value : envelope) {
    once = decay * once + (1 - decay) * value / block;
    twice = decay * twice + (1 - decay) * once;
    value = twice;
    peak = std::max(peak, twice);
  }

  // Lower the threshold until the level stands the margin above it, then interpolate.
  const int hangover = std::lround(kHangoverS * rate_hz / block);
  double level_db = 0, excess_db = 0;
  for (int j = 0; j < kThresholds; ++j) {
    const double threshold = std::ldexp(peak, -j - 1);
    const double higher_level_db = level_db, higher_excess_db = excess_db;
    level_db = 10 * std::log10(mean_power * blocks / active_blocks(envelope, threshold, hangover));
    excess_db = level_db - 20 * std::log10(threshold) - kMarginDb;
    if (excess_db >= 0) {
      if (j > 0)
        level_db += (higher_level_db - level_db) * excess_db / (excess_db - higher_excess_db);
      break;
    }
  }
  const double power = std::pow(10, level_db / 10);
  return {power, std::min(1.0, mean_power / power), offset};
}

void normalise(std::span<const float> signal, const SpeechLevel& level, float* output) {
  const float gain = level.power > 0 ? 1 / std::sqrt(level.power) : 0;
  simd::kernels().rescale(signal.data(), signal.size(), level.offset, gain, output);
}

}  // namespace voxgauge::dsp
