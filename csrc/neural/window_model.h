// Stored `neural` models that rate a whole window at once, such as neural-2.
#pragma once

#include "neural/span_outputs.h"
#include "neural/window_network.h"

namespace voxgauge::neural {

class WindowModel : public Model {
 public:
  explicit WindowModel(const ModelFile& file);

  std::vector<Scale> scales() const override { return outputs_.scales(); }
  Assessment rate(const Speech& speech, Scale scale) const override;

 private:
  WindowNetwork network_;
  SpanOutputs outputs_;
  int erased_, repeated_;  // Places among a step's outputs.
};

}  // namespace voxgauge::neural
