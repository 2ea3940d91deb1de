#include "anique/mutes.h"

#include <algorithm>

namespace voxgauge::anique {
namespace {

constexpr int kLongest = 250;  // Steps in 1 s. Beyond that, the silence is taken for a pause...
constexpr int kClipped = 10;   // ...of which the mute took 40 ms.
constexpr float kBackDb = 10;  // The level is back once it is this far above the mute's.

// How many steps the level stays down, going from step `t` in the direction `sign`.
int quiet_steps(const PowerTrack& track, int t, int sign) {
  const int first = sign > 0 ? t : t - 2;  // The window on the quiet side.
  for (int n = 1; n < kLongest; ++n) {
    const int window = first + sign * n;
    if (window < 0 || window >= track.size()) break;
    if (track.level_db(window) > track.level_db(first) + kBackDb) return n + 1;
  }
  return kClipped;
}

}  // namespace

MuteDetector::MuteDetector(const ModelFile& file)
    : stop_(file, "mutes.stop", kTransitionFeatures),
      start_(file, "mutes.start", kTransitionFeatures) {}

Scratch<Mute> MuteDetector::detect(std::span<const float> heard, const PowerTrack& track) const {
  Scratch<std::pair<int, int>> spans;
  for (const int slope : {-1, 1}) {
    const Transitions candidates(heard, track, slope);
    const Scratch<float> logits = (slope < 0 ? stop_ : start_)(candidates.features);
    for (std::size_t i = 0; i < logits.size(); ++i) {
      if (!(logits[i] > 0)) continue;
      const int t = candidates.steps[i];
      const int other = std::clamp(t - slope * quiet_steps(track, t, -slope), 0, track.size() + 1);
      spans.push_back(std::minmax(t, other));
    }
  }
  std::ranges::sort(spans);

  Scratch<Mute> mutes;
  for (const auto& [start, end] : spans) {
    const Mute mute{start * PowerTrack::kHopS, end * PowerTrack::kHopS};
    if (mutes.empty() || mute.start_s > mutes.back().end_s) mutes.push_back(mute);
    mutes.back().end_s = std::max(mutes.back().end_s, mute.end_s);
  }
  return mutes;
}

}  // namespace voxgauge::anique
