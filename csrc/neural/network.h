// Inference for the `neural` method. Its twin for training is voxgauge/training/neural/network.py.
//
//   spectra ---- spectral ---+                  +- frames -- P(speech) per step
//                            +- sum -- context -+                |
//   excitation - excitation -+                  +----------- pooling -- head -- outputs
#pragma once

#include "net/layer.h"
#include "net/spectra.h"

namespace voxgauge::net {

struct Prediction {
  FeatureMap<> steps;   // Log odds for each 40 ms.
  FeatureMap<> window;  // One row.
};

class Network {
 public:
  static constexpr int kHop = 160;

  explicit Network(const ModelFile& file);

  // The audio is normalised, and at least one hop long.
  Prediction predict(dsp::Audio audio) const;

 private:
  Spectra spectra_;
  Stack spectral_, excitation_, context_, frames_, head_;
};

}  // namespace voxgauge::net
