// Inference for the `neural` method. Its twin for training is voxgauge/training/network.py.
//
//   spectra ---- spectral ---+                  +- frames -- P(speech) per step
//                            +- sum -- context -+                |
//   excitation - excitation -+                  +----------- pooling -- head -- outputs
#pragma once

#include <span>

#include "model/model_file.h"
#include "net/front_end.h"
#include "net/layer.h"

namespace voxgauge::net {

struct Prediction {
  float mos[2];            // Wideband and narrowband, not yet limited to the scale.
  float log_deviation[2];  // Of the training labels around each.
  float speech_logit;      // Log odds that the window holds speech at all.
  float speech_s;
};

class Network {
 public:
  explicit Network(const ModelFile& file);

  // The window is at FrontEnd::kRateHz, normalised, and at least one hop long.
  Prediction predict(std::span<const float> window) const;

 private:
  FrontEnd front_end_;
  Stack spectral_, excitation_, context_, frames_, head_;
};

}  // namespace voxgauge::net
