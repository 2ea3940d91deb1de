#include "net/layer.h"

#include <cmath>
#include <optional>

#include "simd/dispatch.h"

namespace voxgauge::net {
namespace {

// Far above any useful network; they bound the memory that a model file can ask for.
constexpr int kMaxLayers = 16, kMaxTimeTaps = 15, kMaxTimeStride = 4, kMaxDilation = 64;
constexpr int kMaxRowSize = 16384;

}  // namespace

Layer::Layer(const ModelFile& file, const std::string& name, Shape input, Precision precision,
             Reach reach) {
  const Tensor& weights = file.tensor(name + ".weights", 4);
  const Tensor& bias = file.tensor(name + ".bias", 1);
  const std::vector<int> geometry = file.integers(name + ".geometry");
  const std::string misfit = "has a layer that does not fit the network: '" + name + "'";
  const bool is_causal = reach == Reach::kCausal;
  require(geometry.size() == (is_causal ? 8 : 6), misfit);

  time_taps_ = weights.shape[0], column_taps_ = weights.shape[1];
  time_stride_ = geometry[0], column_stride_ = geometry[1], dilation_ = geometry[2];
  relu_ = geometry[4], residual_ = geometry[5];
  if (is_causal) smooths_ = geometry[6], skip_lag_ = geometry[7];
  require((is_causal || time_taps_ % 2 == 1) && time_taps_ <= kMaxTimeTaps && time_stride_ >= 1 &&
              time_stride_ <= kMaxTimeStride && dilation_ >= 1 && dilation_ <= kMaxDilation,
          misfit);
  const int reach_rows = (time_taps_ - 1) * dilation_;
  padding_ = {is_causal ? reach_rows - (time_stride_ - 1) : reach_rows / 2, geometry[3]};
  require(skip_lag_ >= 0 && skip_lag_ <= padding_.rows, misfit);
  const int spare_columns = input.columns + 2 * padding_.columns - column_taps_;
  require(padding_.columns >= 0 && padding_.columns < input.columns && spare_columns >= 0 &&
              column_stride_ >= 1 && column_stride_ <= input.columns,
          misfit);
  output_ = {spare_columns / column_stride_ + 1, weights.shape[3]};
  require(weights.shape[2] == input.channels && bias.shape[0] == output_.channels &&
              output_.channels % simd::kMaxLanes == 0 &&
              output_.channels <= kMaxRowSize / output_.columns,
          misfit);
  require(!residual_ || (output_ == input && input.columns == 1 && time_stride_ == 1), misfit);

  weights_.assign(weights.values.begin(), weights.values.end());
  bias_.assign(bias.values.begin(), bias.values.end());
  if (precision == Precision::kFloat) return;
  require(column_taps_ * input.channels % 2 == 0, misfit);
  round_weights();
}

// With steps no finer than this, a sum of 32 bits holds any output up to 512.
void Layer::round_weights() {
  constexpr float kFinestStep = 1.f / 16384;
  weight_step_ = kFinestStep;
  for (const float w : weights_) weight_step_ = std::max(weight_step_, std::abs(w) / 32767);
  const std::size_t channels = output_.channels;
  fixed_weights_.resize(weights_.size());
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const std::size_t input = i / channels, channel = i % channels;
    fixed_weights_[(input / 2 * channels + channel) * 2 + input % 2] =
        std::lrint(weights_[i] / weight_step_);
  }
  weights_ = {};
}

template <class Output, class Input>
FeatureMap<Output> Layer::apply(const FeatureMap<Input>& input, Border border) const {
  const int channels = input.shape().channels;
  FeatureMap<Output> output((input.rows() + time_stride_ - 1) / time_stride_, output_, border);
  simd::Convolution<Input, Output> convolution{
      .input = input.row(-padding_.rows) - padding_.columns * channels,
      .weights = nullptr,
      .bias = bias_.data(),
      .weight_step = weight_step_,
      .skip = residual_ ? input.row(-skip_lag_) : nullptr,
      .output = output.row(0),
      .time_taps = time_taps_,
      .span = column_taps_ * channels,
      .channels = output_.channels,
      .rows = output.rows(),
      .columns = output_.columns,
      .tap_stride = dilation_ * input.stride(),
      .row_stride = time_stride_ * input.stride(),
      .column_stride = column_stride_ * channels,
      .output_row_stride = output.stride(),
      .relu = relu_,
  };
  const simd::Kernels& kernels = simd::kernels();
  if constexpr (std::is_same_v<Input, float>) {
    convolution.weights = weights_.data();
    kernels.convolve(convolution);
  } else {
    convolution.weights = fixed_weights_.data();
    if constexpr (std::is_same_v<Output, float>) {
      kernels.convolve_from_fixed(convolution);
    } else {
      kernels.convolve_fixed(convolution);
    }
  }
  return output;
}

template FeatureMap<simd::Fixed> Layer::apply(const FeatureMap<simd::Fixed>&, Border) const;
template FeatureMap<float> Layer::apply(const FeatureMap<simd::Fixed>&, Border) const;

std::vector<Layer> read_layers(const ModelFile& file, const std::string& name, Shape input,
                               Precision precision, Reach reach) {
  std::vector<Layer> layers;
  const auto next = [&] { return name + "." + std::to_string(layers.size()); };
  do {
    require(layers.size() < kMaxLayers, "has too many layers in '" + name + "'");
    input = layers.emplace_back(file, next(), input, precision, reach).output_shape();
  } while (file.has_tensor(next() + ".weights"));
  return layers;
}

std::int64_t time_stride(std::span<const Layer> layers) {
  std::int64_t stride = 1;
  for (const Layer& layer : layers) stride *= layer.time_stride();
  return stride;
}

FeatureMap<simd::Fixed> rounded(const FeatureMap<>& map) {
  FeatureMap<simd::Fixed> result(map.rows(), map.shape(), map.border());
  simd::kernels().to_fixed(map.storage(), map.storage_size(), result.storage());
  return result;
}

Stack::Stack(const ModelFile& file, const std::string& name, Shape input, Precision precision)
    : layers_(read_layers(file, name, input, precision, Reach::kCentred)), precision_(precision) {}

template <class Value>
FeatureMap<> Stack::run(const FeatureMap<Value>& input, Border border) const {
  std::optional<FeatureMap<Value>> hidden;
  for (std::size_t i = 0; i + 1 < layers_.size(); ++i) {
    hidden = layers_[i].apply<Value>(hidden ? *hidden : input, layers_[i + 1].padding());
  }
  return layers_.back().apply<float>(hidden ? *hidden : input, border);
}

FeatureMap<> Stack::operator()(const FeatureMap<>& input, Border border) const {
  if (precision_ == Precision::kFloat) return run(input, border);
  return run(rounded(input), border);
}

}  // namespace voxgauge::net
