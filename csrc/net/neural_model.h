// The `neural` method: turns the network's outputs into a rating.
#pragma once

#include "model/model.h"
#include "net/network.h"

namespace voxgauge::net {

class NeuralModel : public Model {
 public:
  explicit NeuralModel(const ModelFile& file);

  int rate_hz() const override { return FrontEnd::kRateHz; }
  std::vector<Scale> scales() const override { return scales_; }
  Rating rate(std::span<const float> window, const dsp::SpeechLevel&, Scale scale) const override;

 private:
  Network network_;
  std::vector<Scale> scales_;
  double deviation_;  // Of listeners' MOS around the training labels.
};

}  // namespace voxgauge::net
