#include "dsp/matrix.h"

#include <algorithm>

#include "simd/dispatch.h"

namespace voxgauge::dsp {

Matrix::Matrix(std::span<const float> weights, std::span<const float> bias)
    : inputs_(weights.size() / bias.size()),
      outputs_(bias.size()),
      bias_(bias.begin(), bias.end()) {
  bias_.resize((outputs_ + simd::kMaxLanes - 1) / simd::kMaxLanes * simd::kMaxLanes, 0.f);
  weights_.assign(std::size_t(inputs_) * stride(), 0.f);
  for (std::size_t i = 0; i < std::size_t(inputs_); ++i) {
    std::copy_n(&weights[i * outputs_], outputs_, &weights_[i * stride()]);
  }
}

void Matrix::apply(const float* input, int rows, std::ptrdiff_t input_stride, float* output) const {
  simd::kernels().convolve({
      .input = input,
      .weights = weights_.data(),
      .bias = bias_.data(),
      .weight_step = 1,
      .skip = nullptr,
      .output = output,
      .time_taps = 1,
      .span = inputs_,
      .channels = stride(),
      .rows = rows,
      .columns = 1,
      .tap_stride = 0,
      .row_stride = input_stride,
      .column_stride = 0,
      .output_row_stride = stride(),
      .relu = false,
  });
}

}  // namespace voxgauge::dsp
