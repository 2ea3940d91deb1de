// Analysis windows, sampled at half-sample offsets so that they are symmetric and never zero.
#pragma once

#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace voxgauge::dsp {

enum class Window { kRectangular, kHann, kHamming, kBlackmanHarris };

inline std::vector<float> make_window(Window shape, int length) {
  constexpr double kCosineTerms[][4] = {
      {1, 0, 0, 0}, {0.5, -0.5, 0, 0}, {0.54, -0.46, 0, 0}, {0.35875, -0.48829, 0.14128, -0.01168}};
  const double* a = kCosineTerms[int(shape)];
  std::vector<float> window(length);
  for (int n = 0; n < length; ++n) {
    const double c = std::cos(2 * std::numbers::pi * (n + 0.5) / length);
    window[n] = a[0] + a[1] * c + a[2] * (2 * c * c - 1) + a[3] * (4 * c * c - 3) * c;
  }
  return window;
}

// Scaled so that white noise keeps its power under it.
inline std::vector<float> make_unit_window(Window shape, int length) {
  std::vector<float> window = make_window(shape, length);
  const float norm =
      std::sqrt(std::inner_product(window.begin(), window.end(), window.begin(), 0.0));
  for (float& value : window) value /= norm;
  return window;
}

}  // namespace voxgauge::dsp
