// From pre-distorted features to a MOS: linear, a small network, or a sum of Gaussian kernels,
// which is the form that both the relevance vector machine and correlated Nystrom views take once
// fitted.
#pragma once

#include <functional>

#include "model/model_file.h"

namespace voxgauge::augmented {

struct Regression {
  double mos;
  double variance = 0;  // From doubt about the weights, if the regressor is Bayesian.
};

using Regressor = std::function<Regression(std::span<const float>)>;

Regressor load_regressor(const ModelFile& file, int inputs);

}  // namespace voxgauge::augmented
