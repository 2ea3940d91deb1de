// Convolution over time and frequency, the network's only kind of layer: a 1-D convolution has one
// column, and a dense layer has one row as well.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/model_file.h"
#include "net/feature_map.h"

namespace voxgauge::net {

class Layer {
 public:
  // Reads `name`.weights, .bias and .geometry, and checks that they suit an input of this shape.
  Layer(const ModelFile& file, const std::string& name, Shape input);

  Shape output_shape() const { return output_; }
  Border padding() const { return padding_; }
  int time_stride() const { return time_stride_; }

  // The input's border is at least padding(); the output gets `border`.
  void apply(const FeatureMap& input, FeatureMap& output, Border border) const;

 private:
  AlignedVector weights_, bias_;
  int time_taps_, column_taps_, time_stride_, column_stride_, dilation_;
  bool relu_, residual_;
  Border padding_;
  Shape output_;
};

// The layers `name`.0, `name`.1, ... one after another.
class Stack {
 public:
  Stack(const ModelFile& file, const std::string& name, Shape input);

  Shape output_shape() const { return layers_.back().output_shape(); }
  Border padding() const { return layers_.front().padding(); }
  std::int64_t time_stride() const;

  // Replaces `map`, whose border is padding(), with the output, which has none.
  void apply(FeatureMap& map, FeatureMap& spare) const;

 private:
  std::vector<Layer> layers_;
};

}  // namespace voxgauge::net
