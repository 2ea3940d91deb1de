// The `neural` method: turns the network's outputs into a rating.
#pragma once

#include "model/model.h"
#include "neural/network.h"

namespace voxgauge::net {

class NeuralModel : public Model {
 public:
  explicit NeuralModel(const ModelFile& file);

  int rate_hz() const override { return dsp::kWideRateHz; }
  std::vector<Scale> scales() const override { return scales_; }
  Rating rate(const Speech& speech, Scale scale) const override;

 private:
  Network network_;
  std::vector<Scale> scales_;
  // For each scale: what clean speech scores, and how much of a narrow band's cost is forgiven.
  std::vector<float> clean_mos_, forgiven_band_;
  double deviation_;  // Of listeners' MOS around the training labels.
};

}  // namespace voxgauge::net
