// Causal layers in 16 bits, run over a stream a few rows at a time. Their sums are exact, so the
// output does not depend on how the rows are grouped.
#pragma once

#include "net/layer.h"

namespace voxgauge::net {

class RunningStack {
 public:
  using Input = FeatureMap<simd::Fixed>;
  // The latest rows of every layer's input. Each stream has its own. While it is empty, the stack
  // takes its first row to have been coming for ever.
  using History = std::vector<simd::Fixed>;

  RunningStack(const ModelFile& file, const std::string& name, Shape input);

  Shape output_shape() const { return layers_.back().output_shape(); }
  std::int64_t time_stride() const { return net::time_stride(layers_); }
  // The border that the input must have. The stack puts earlier rows into it.
  Border border() const { return border_of(layers_.front()); }

  // The input's rows are a positive multiple of time_stride(). The output gets `border`.
  FeatureMap<> operator()(Input input, History& history, Border border = {}) const;

 private:
  static Border border_of(const Layer& layer);

  std::vector<Layer> layers_;
};

}  // namespace voxgauge::net
