#include "p563/line_spectra.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/lasting.h"
#include "dsp/linear_prediction.h"
#include "dsp/matrix.h"
#include "dsp/window.h"

namespace voxgauge::p563 {
namespace {

using std::numbers::pi;
constexpr int kWindow = 240, kHalf = kOrder / 2;
constexpr int kGrid = 128;  // Points from 0 to pi. Roots are interpolated between them.

// Maps the first half of a symmetric polynomial to its real response on the grid.
dsp::Matrix response_on_grid() {
  std::vector<float> weights;
  for (int k = 0; k <= kHalf; ++k) {
    for (int i = 0; i < kGrid; ++i)
      weights.push_back((k < kHalf ? 2 : 1) * std::cos((kHalf - k) * pi * i / (kGrid - 1)));
  }
  return {weights, std::vector<float>(kGrid)};
}

// Writes up to kHalf zero crossings to every other place of `roots`.
void find_roots(const float* response, float* roots) {
  // Eight comparisons are tested at once, since nearly all find nothing.
  std::uint8_t crosses[kGrid] = {};
  for (int i = 0; i < kGrid - 1; ++i) crosses[i] = (response[i] < 0) != (response[i + 1] < 0);
  int found = 0;
  for (int first = 0; first < kGrid; first += 8) {
    std::uint64_t eight;
    std::memcpy(&eight, crosses + first, sizeof eight);
    for (; eight && found < kHalf; eight &= eight - 1) {
      const int i = first + std::countr_zero(eight) / 8;
      roots[2 * found++] =
          (i + response[i] / (response[i] - response[i + 1])) * float(pi / (kGrid - 1));
    }
  }
}

}  // namespace

Scratch<ErrorFilter> error_filters(std::span<const float> signal) {
  static const auto& kHamming = lasting(dsp::make_window(dsp::Window::kHamming, kWindow));
  Scratch<std::int32_t> starts;
  for (int at = 0; at < std::ssize(signal); at += kLpcHop)
    starts.push_back(at + (kLpcHop - kWindow) / 2);
  Scratch<float> r = dsp::autocorrelations(signal, starts, kHamming, kOrder + 1);
  Scratch<ErrorFilter> filters(starts.size());
  for (std::size_t t = 0; t < starts.size(); ++t) {
    const std::span lags(&r[t * (kOrder + 1)], kOrder + 1);
    lags[0] *= 1.0001f;  // Noise 40 dB down keeps the roots further apart than the grid's points.
    std::array<double, kOrder> reflection;
    std::array<double, kOrder + 1> filter;
    dsp::reflection_coefficients(lags, reflection);
    dsp::error_filter(reflection, filter);
    std::ranges::copy(filter, filters[t].begin());
  }
  return filters;
}

Scratch<LineSpectrum> line_spectra(std::span<const ErrorFilter> filters) {
  static const auto& kResponse = lasting(response_on_grid());
  constexpr std::size_t kBatch = 24;
  Scratch<LineSpectrum> spectra(filters.size());
  for (std::size_t first = 0; first < filters.size(); first += kBatch) {
    const int count = std::min(kBatch, filters.size() - first);
    // The sum and the difference polynomials, without their trivial roots at -1 and 1.
    float halves[kBatch][2][kHalf + 1];
    for (int t = 0; t < count; ++t) {
      const ErrorFilter& a = filters[first + t];
      auto& [sum, difference] = halves[t];
      sum[0] = difference[0] = 1;
      for (int k = 1; k <= kHalf; ++k) {
        sum[k] = a[k] + a[kOrder + 1 - k] - sum[k - 1];
        difference[k] = a[k] - a[kOrder + 1 - k] + difference[k - 1];
      }
    }
    alignas(64) float responses[kBatch][2][kGrid];
    kResponse.apply(halves[0][0], 2 * count, kHalf + 1, responses[0][0]);
    for (int t = 0; t < count; ++t) {
      LineSpectrum& spectrum = spectra[first + t];
      for (int i = 0; i < kOrder; ++i)
        spectrum[i] = pi * (i + 1) / (kOrder + 1);  // If any is missed.
      find_roots(responses[t][0], &spectrum[0]);
      find_roots(responses[t][1], &spectrum[1]);
    }
  }
  return spectra;
}

ErrorFilter error_filter_of(std::span<const float> line_spectrum) {
  double polynomials[2][kOrder + 2] = {{1, 1}, {1, -1}};
  for (int i = 0; i < kOrder; ++i) {
    double* p = polynomials[i % 2];
    const double middle = -2 * std::cos(line_spectrum[i]);
    for (int k = kOrder + 1; k > 0; --k) p[k] += middle * p[k - 1] + (k > 1 ? p[k - 2] : 0);
  }
  ErrorFilter filter;
  for (int k = 0; k <= kOrder; ++k) filter[k] = (polynomials[0][k] + polynomials[1][k]) / 2;
  return filter;
}

}  // namespace voxgauge::p563
