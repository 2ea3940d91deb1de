#include "neural/step_model.h"

#include <cmath>

namespace voxgauge::neural {
namespace {

constexpr net::Shape kEvidenceShape = {1, Evidence().size()};

}  // namespace

StepModel::StepModel(const ModelFile& file)
    : Model(file, dsp::kWideRateHz),
      trunk_(file),
      head_(file, "head", kEvidenceShape),
      outputs_(file, head_.output_shape()),
      brevity_s_(file.number("brevity_s")) {
  require(brevity_s_ >= 0, "has a negative 'brevity_s'");
}

Assessment StepModel::rate(const StepSums& sums, Scale scale) const {
  const net::FeatureMap mean(1, kEvidenceShape, head_.padding());
  std::ranges::transform(sums.evidence, mean.row(0), [&](double sum) { return sum / sums.weight; });
  const double weight_s = sums.weight * kStepMs / 1000;
  return outputs_.read(head_(mean).row(0), scale, weight_s, std::sqrt(1 + brevity_s_ / weight_s));
}

}  // namespace voxgauge::neural
