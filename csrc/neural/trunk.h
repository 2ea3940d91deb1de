// The part of the `neural` network that turns audio into steps. Its twin for training is
// voxgauge/training/neural/network.py.
//
//   spectra ---- spectral ---+
//   excitation - excitation -+- sum -- context -- a weight, marks and evidence for each step
//   high band -- high -------+
#pragma once

#include "net/running_stack.h"
#include "steps/delay.h"
#include "steps/leveller.h"
#include "steps/log_spectra.h"

namespace voxgauge::neural {

// What the trunk is shown of a few steps.
struct Features {
  static constexpr int kFramesPerStep = 4;
  static constexpr net::Shape kHighBandShape = {1, kHighBands};

  // `high_band` has each step's powers, levelled as the audio was. `borders` are for the three
  // maps.
  Features(const steps::LogSpectra& front_end, const steps::Levelled& audio,
           std::span<const HighBand> high_band, const std::array<net::Border, 3>& borders = {});

  net::FeatureMap<simd::Fixed> spectra, excitation, high;
};

class Trunk {
 public:
  struct History {
    net::RunningStack::History spectral, excitation, high, context;
  };

  explicit Trunk(const ModelFile& file);

  // What it says of a step comes out this many steps later.
  int delay_steps() const { return delay_steps_; }
  // That of a stream which has been silent so far.
  const History& silent_history() const { return silent_history_; }

  // Writes the weight, marks and evidence of one step for each in `audio`.
  void operator()(const steps::Levelled& audio, std::span<const HighBand> high_band,
                  History& history, std::span<Step> steps) const;

 private:
  steps::LogSpectra spectra_;
  net::RunningStack spectral_, excitation_, high_, context_;
  int delay_steps_, weight_, erased_, repeated_;
  History silent_history_;
};

}  // namespace voxgauge::neural
