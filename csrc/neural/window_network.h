// The network of stored `neural` models that rate a whole window at once, such as neural-2.
//
//   spectra ---- spectral ---+                  +- frames -- P(speech) per step
//                            +- sum -- context -+                |
//   excitation - excitation -+                  +----------- pooling -- head -- outputs
#pragma once

#include "net/layer.h"
#include "net/spectra.h"

namespace voxgauge::neural {

struct Prediction {
  net::FeatureMap<> steps;   // Log odds for each 40 ms.
  net::FeatureMap<> window;  // One row.
};

class WindowNetwork {
 public:
  static constexpr int kHop = 160;

  explicit WindowNetwork(const ModelFile& file);

  net::Shape step_shape() const { return frames_.output_shape(); }
  net::Shape window_shape() const { return head_.output_shape(); }

  // The audio is normalised, and at least one hop long.
  Prediction predict(dsp::Audio audio) const;

 private:
  net::Spectra spectra_;
  net::Stack spectral_, excitation_, context_, frames_, head_;
};

}  // namespace voxgauge::neural
