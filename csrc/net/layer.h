// Convolution over time and frequency, the network's only kind of layer: a 1-D convolution has one
// column, and a dense layer has one row as well.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/aligned_vector.h"
#include "model/model_file.h"
#include "net/feature_map.h"

namespace voxgauge::net {

// kFixed rounds weights and activations to 16 bits. It is for the layers that look at the spectrum,
// which do most of the work, and whose rounding averages out over a window.
enum class Precision { kFloat, kFixed };

class Layer {
 public:
  // Reads `name`.weights, .bias and .geometry, and checks that they suit an input of this shape.
  Layer(const ModelFile& file, const std::string& name, Shape input, Precision precision);

  Shape output_shape() const { return output_; }
  Border padding() const { return padding_; }
  int time_stride() const { return time_stride_; }

  // The input's border is at least padding(); the output gets `border`.
  template <class Output, class Input>
  FeatureMap<Output> apply(const FeatureMap<Input>& input, Border border) const;

 private:
  void round_weights();

  AlignedVector weights_, bias_;
  std::vector<simd::Fixed, CacheLineAllocator<simd::Fixed>> fixed_weights_;
  float weight_step_ = 1;
  int time_taps_, column_taps_, time_stride_, column_stride_, dilation_;
  bool relu_, residual_;
  Border padding_;
  Shape output_;
};

// The layers `name`.0, `name`.1, ... one after another.
class Stack {
 public:
  Stack(const ModelFile& file, const std::string& name, Shape input,
        Precision precision = Precision::kFloat);

  Shape output_shape() const { return layers_.back().output_shape(); }
  Border padding() const { return layers_.front().padding(); }
  std::int64_t time_stride() const;

  // The input's border is at least padding(); the output gets `border`.
  FeatureMap<> operator()(const FeatureMap<>& input, Border border = {}) const;

 private:
  template <class Value>
  FeatureMap<> run(const FeatureMap<Value>& input, Border border) const;

  std::vector<Layer> layers_;
  Precision precision_;
};

}  // namespace voxgauge::net
