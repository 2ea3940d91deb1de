// Chen and Parsa's features: the energy in 29 half-Bark bands from 300 to 4000 Hz, for 32 ms frames
// every 16 ms, and the changes to them that make the method less bound to talker and microphone.
#pragma once

#include <span>

#include "base/scratch.h"

namespace voxgauge::hmm {

inline constexpr int kBands = 29;

struct BarkFeatures {
  static constexpr int kMaxDifferences = 2;

  bool logarithmic;  // The paper's energies are linear.
  bool remove_mean;  // Of each band, over the louder half of the window's frames.
  int differences;   // Orders of frame-to-frame difference to append.

  int dimensions() const { return kBands * (1 + differences); }
  // [frame][dimensions], for a normalised window at 8 kHz.
  Scratch<float> operator()(std::span<const float> window) const;
};

}  // namespace voxgauge::hmm
