// An affine map applied to many rows at once, on the convolution kernel.
#pragma once

#include <span>

#include "base/aligned_vector.h"

namespace voxgauge::dsp {

class Matrix {
 public:
  Matrix() = default;
  // `weights` is [inputs][outputs], and `bias` gives the number of outputs.
  Matrix(std::span<const float> weights, std::span<const float> bias);

  int inputs() const { return inputs_; }
  int outputs() const { return outputs_; }
  // Rows of output are this long: `outputs` rounded up to whole vectors, with zeros in the rest.
  int stride() const { return bias_.size(); }

  // Maps `rows` rows that lie `input_stride` floats apart.
  void apply(const float* input, int rows, std::ptrdiff_t input_stride, float* output) const;

 private:
  int inputs_ = 0, outputs_ = 0;
  AlignedVector weights_, bias_;
};

}  // namespace voxgauge::dsp
