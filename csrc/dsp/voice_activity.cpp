#include "dsp/voice_activity.h"

#include "dsp/envelope.h"
#include "dsp/statistics.h"

namespace voxgauge::dsp {
namespace {

constexpr float kRange = 1e-4f;  // Powers are floored 40 dB under the loudest frame.
constexpr float kLeastContrast = 1.5f;
constexpr int kRounds = 12;
constexpr int kLongestBurst = 3, kLongestGap = 50;  // 12 and 200 ms

// Settles two standard deviations above the frames that lie under it.
float noise_threshold(std::span<const float> powers) {
  float threshold = mean(powers);
  for (int round = 0; round < kRounds; ++round) {
    double count = 0, sum = 0, squares = 0;
    for (const double power : powers) {
      const double quiet = power <= threshold;
      count += quiet, sum += quiet * power, squares += quiet * power * power;
    }
    if (count == 0) break;
    const double centre = sum / count;
    threshold = centre + 2 * std::sqrt(std::max(0.0, squares / count - centre * centre));
  }
  return threshold;
}

}  // namespace

VoiceActivity::VoiceActivity(std::span<const float> signal) {
  Scratch<float> powers = frame_powers(signal, kFrame);
  active.assign(powers.size(), false);
  if (powers.empty()) return;
  const float floor = std::ranges::max(powers) * kRange;
  for (float& power : powers) power = std::max(power, floor);
  // A steady sound has nothing that stands out, wherever the iteration settles.
  Scratch<float> sorted = powers;
  const float threshold =
      std::max(noise_threshold(powers), kLeastContrast * quantile(sorted, 0.02));

  for (const Run burst : runs_where(powers.size(), [&](int t) { return powers[t] > threshold; })) {
    if (burst.size() <= kLongestBurst) continue;
    if (sections.empty() || burst.start - sections.back().end > kLongestGap)
      sections.push_back(burst);
    sections.back().end = burst.end;
  }
  for (const auto [start, end] : sections) {
    std::fill(&active[start], &active[start] + (end - start), true);
    active_frames += end - start;
  }
}

}  // namespace voxgauge::dsp
