// The `neural` method. Its trunk gives each step a weight and evidence, and its head turns the
// weighted mean of the evidence over any span into that span's ratings.
#pragma once

#include "neural/span_outputs.h"
#include "neural/trunk.h"

namespace voxgauge::neural {

class StepModel : public Model {
 public:
  explicit StepModel(const ModelFile& file);

  std::vector<Scale> scales() const override { return outputs_.scales(); }
  const Trunk* trunk() const override { return &trunk_; }
  Assessment rate(const StepSums& sums, Scale scale) const override;

 private:
  Trunk trunk_;
  net::Stack head_;
  SpanOutputs outputs_;
  double brevity_s_;  // A span with this much weight has twice the variance of a long one.
};

}  // namespace voxgauge::neural
