// Reads what a `neural` network says of a span of speech, by the names in its model file.
#pragma once

#include <optional>

#include "base/catalogue.h"
#include "model/model.h"
#include "net/outputs.h"

namespace voxgauge::neural {

class SpanOutputs {
 public:
  // `shape` is that of the network's last layer.
  SpanOutputs(const ModelFile& file, net::Shape shape);

  std::vector<Scale> scales() const;
  // `scale` is one of those. The network's own doubt is multiplied by `widening`.
  Assessment read(const float* outputs, Scale scale, double speech_s, double widening = 1) const;

 private:
  struct ForScale {
    Scale scale;
    int mos, log_deviation, band_cost;  // Places among the outputs.
    float clean_mos;
  };

  std::vector<ForScale> scales_;
  std::vector<std::pair<voxgauge_cause_kind, int>>
      faults_;  // Each cause but the band, and its place.
  std::optional<int> sig_, bak_;
  double listener_deviation_;  // Of listeners' MOS around the training labels.
};

}  // namespace voxgauge::neural
