// The `neural` method: turns the network's outputs into a rating.
#pragma once

#include "model/model.h"
#include "net/network.h"

namespace voxgauge::net {

class NeuralModel : public Model {
 public:
  explicit NeuralModel(const ModelFile& file);

  int rate_hz() const override { return FrontEnd::kRateHz; }
  Rating rate(std::span<const float> window, Scale scale) const override;

 private:
  Network network_;
  double listener_deviation_;  // Of listeners' MOS around the training labels.
};

}  // namespace voxgauge::net
