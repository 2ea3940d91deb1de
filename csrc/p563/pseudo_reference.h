// Parameters 24 and 25. The speech is rebuilt from its own residual through the nearest filters
// that clean speech has, and compared with that, as if it were the reference.
#pragma once

#include "base/scratch.h"
#include "dsp/matrix.h"
#include "model/model_file.h"
#include "p563/line_spectra.h"
#include "p563/signals.h"

namespace voxgauge::p563 {

class PseudoReference {
 public:
  // The symmetric and the asymmetric disturbance, and the share of power under 170 Hz in dB.
  using Terms = std::array<float, 3>;

  // `codebook` is [entries][kOrder] line spectral frequencies.
  explicit PseudoReference(const Tensor& codebook);

  Scratch<float> rebuild(std::span<const float> signal) const;
  Terms compare(const Signals& signals) const;

 private:
  std::vector<ErrorFilter> filters_;
  dsp::Matrix nearness_;  // Of a line spectrum to each entry: largest for the nearest.
};

}  // namespace voxgauge::p563
