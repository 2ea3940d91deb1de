// Convolution over time and frequency, the network's only kind of layer: a 1-D convolution has one
// column, and a dense layer has one row as well.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/aligned_vector.h"
#include "model/model_file.h"
#include "net/feature_map.h"

namespace voxgauge::net {

// kFixed rounds weights and activations to 16 bits. It is for the layers that look at the spectrum,
// which do most of the work, and whose rounding averages out over a window.
enum class Precision { kFloat, kFixed };

// A centred layer looks equally far before and after its row, over a whole window. A causal one
// reads only rows that have come, and so can follow a stream.
enum class Reach { kCentred, kCausal };

class Layer {
 public:
  // Reads `name`.weights, .bias and .geometry, and checks that they suit an input of this shape.
  Layer(const ModelFile& file, const std::string& name, Shape input, Precision precision,
        Reach reach);

  Shape output_shape() const { return output_; }
  Border padding() const { return padding_; }
  int time_stride() const { return time_stride_; }
  // Whether its input is to be smoothed over time first, so that its stride does not alias.
  bool smooths() const { return smooths_; }

  // The input's border is at least padding(); the output gets `border`.
  template <class Output, class Input>
  FeatureMap<Output> apply(const FeatureMap<Input>& input, Border border) const;

 private:
  void round_weights();

  AlignedVector weights_, bias_;
  std::vector<simd::Fixed, CacheLineAllocator<simd::Fixed>> fixed_weights_;
  float weight_step_ = 1;
  int time_taps_, column_taps_, time_stride_, column_stride_, dilation_;
  int skip_lag_ = 0;  // A residual layer adds the input of so many rows ago.
  bool relu_, residual_, smooths_ = false;
  Border padding_;
  Shape output_;
};

// The layers `name`.0, `name`.1, ... which follow one another.
std::vector<Layer> read_layers(const ModelFile& file, const std::string& name, Shape input,
                               Precision precision, Reach reach);
// How many rows of input the layers take for one of output.
std::int64_t time_stride(std::span<const Layer> layers);
// The same map in 16 bits.
FeatureMap<simd::Fixed> rounded(const FeatureMap<>& map);

// Centred layers, run over a whole window.
class Stack {
 public:
  Stack(const ModelFile& file, const std::string& name, Shape input,
        Precision precision = Precision::kFloat);

  Shape output_shape() const { return layers_.back().output_shape(); }
  Border padding() const { return layers_.front().padding(); }
  std::int64_t time_stride() const { return net::time_stride(layers_); }

  // The input's border is at least padding(); the output gets `border`.
  FeatureMap<> operator()(const FeatureMap<>& input, Border border = {}) const;

 private:
  template <class Value>
  FeatureMap<> run(const FeatureMap<Value>& input, Border border) const;

  std::vector<Layer> layers_;
  Precision precision_;
};

}  // namespace voxgauge::net
