#include "net/layer.h"

#include "simd/dispatch.h"

namespace voxgauge::net {
namespace {

// Far above any useful network; they bound the memory that a model file can ask for.
constexpr int kMaxLayers = 16, kMaxTimeTaps = 15, kMaxTimeStride = 4, kMaxDilation = 64;
constexpr int kMaxRowSize = 16384;

}  // namespace

Layer::Layer(const ModelFile& file, const std::string& name, Shape input) {
  const Tensor& weights = file.tensor(name + ".weights", 4);
  const Tensor& bias = file.tensor(name + ".bias", 1);
  const std::vector<int> geometry = file.integers(name + ".geometry");
  const std::string misfit = "has a layer that does not fit the network: '" + name + "'";
  require(geometry.size() == 6, misfit);

  time_taps_ = weights.shape[0], column_taps_ = weights.shape[1];
  time_stride_ = geometry[0], column_stride_ = geometry[1], dilation_ = geometry[2];
  relu_ = geometry[4], residual_ = geometry[5];
  require(time_taps_ % 2 == 1 && time_taps_ <= kMaxTimeTaps && time_stride_ >= 1 &&
              time_stride_ <= kMaxTimeStride && dilation_ >= 1 && dilation_ <= kMaxDilation,
          misfit);
  padding_ = {time_taps_ / 2 * dilation_, geometry[3]};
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
}

void Layer::apply(const FeatureMap& input, FeatureMap& output, Border border) const {
  const int channels = input.shape().channels;
  output.reset((input.rows() + time_stride_ - 1) / time_stride_, output_, border);
  simd::kernels().convolve({
      .input = input.row(-padding_.rows) - padding_.columns * channels,
      .weights = weights_.data(),
      .bias = bias_.data(),
      .skip = residual_ ? input.row(0) : nullptr,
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
  });
}

Stack::Stack(const ModelFile& file, const std::string& name, Shape input) {
  const auto next = [&] { return name + "." + std::to_string(layers_.size()); };
  do {
    require(layers_.size() < kMaxLayers, "has too many layers in '" + name + "'");
    input = layers_.emplace_back(file, next(), input).output_shape();
  } while (file.has_tensor(next() + ".weights"));
}

std::int64_t Stack::time_stride() const {
  std::int64_t stride = 1;
  for (const Layer& layer : layers_) stride *= layer.time_stride();
  return stride;
}

void Stack::apply(FeatureMap& map, FeatureMap& spare) const {
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    layers_[i].apply(map, spare, i + 1 < layers_.size() ? layers_[i + 1].padding() : Border{});
    std::swap(map, spare);
  }
}

}  // namespace voxgauge::net
