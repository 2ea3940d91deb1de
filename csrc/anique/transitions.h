// Steep changes of level, which the mute and the non-speech modules both start from.
#pragma once

#include <span>

#include "base/scratch.h"

namespace voxgauge::anique {

// Log power on 8 ms windows every 4 ms. Step t is the moment between the windows t - 2 and t.
struct PowerTrack {
  static constexpr int kHop = 32;
  static constexpr double kHopS = 0.004;

  explicit PowerTrack(std::span<const float> heard);

  int size() const { return levels_db.size(); }
  float level_db(int t) const;
  float slope_db(int t) const { return level_db(t) - level_db(t - 2); }
  // The steps at which the slope, times `sign`, peaks at `least_db` or more.
  Scratch<int> peaks(int sign, float least_db) const;

  Scratch<float> levels_db;  // Relative to the active speech level.
};

// 12 mel cepstral coefficients, log power, its slope and voicing, 15 ms before, at, and 15 ms
// after.
inline constexpr int kTransitionFeatures = 3 * 15;

// Candidates for an abrupt stop, or for an abrupt start.
struct Transitions {
  Transitions(std::span<const float> heard, const PowerTrack& track, int sign);

  Scratch<int> steps;
  Scratch<float> features;  // [step][kTransitionFeatures]
};

}  // namespace voxgauge::anique
