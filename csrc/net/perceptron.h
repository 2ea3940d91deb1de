// A network with one hidden layer of tanh units and one linear output.
#pragma once

#include <string>

#include "base/scratch.h"
#include "dsp/matrix.h"
#include "model/model_file.h"

namespace voxgauge::net {

class Perceptron {
 public:
  // Reads `name`.hidden_weights, .hidden_bias, .weights and .bias.
  Perceptron(const ModelFile& file, const std::string& name, int inputs);

  // One output for each row of `inputs` values.
  Scratch<float> operator()(std::span<const float> rows) const;

 private:
  dsp::Matrix hidden_, output_;
};

}  // namespace voxgauge::net
