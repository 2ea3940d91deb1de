// ANIQUE+'s articulation analysis: for each critical band and 256 ms frame, how much of the
// envelope moves at the pace of a mouth, and how much faster.
#pragma once

#include <span>

#include "base/scratch.h"
#include "dsp/modulation_spectrum.h"

namespace voxgauge::anique {

// Articulation, non-articulation and band power, in that order, for each band. All are in dB.
inline constexpr int kFrameFeatures = 3 * dsp::ModulationSpectrum::kBands;

// ANIQUE+'s filterbanks, at 8 kHz.
const dsp::ModulationSpectrum& filterbank();

// The normalised 8 kHz window through the modified IRS receiving filter, at 0 dB for 1 kHz.
Scratch<float> as_heard(std::span<const float> window);

struct Articulation {
  explicit Articulation(std::span<const float> heard);

  double speech_s;
  Scratch<float> features;  // [frame][kFrameFeatures]
  Scratch<char> active;
  // What each frame's distortion counts for. The weights of active frames sum to one. Those of
  // background frames grow with their level above audibility.
  Scratch<float> weights;
};

}  // namespace voxgauge::anique
