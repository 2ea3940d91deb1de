#include "dsp/linear_prediction.h"

#include <algorithm>
#include <array>

#include "dsp/padding.h"
#include "simd/dispatch.h"

namespace voxgauge::dsp {

Scratch<float> autocorrelations(std::span<const float> signal, std::span<const std::int32_t> starts,
                                std::span<const float> window, int lags) {
  Scratch<float> r(starts.size() * lags);
  simd::kernels().autocorrelations(
      {signal.data(), std::ssize(signal), 0, 0, int(starts.size()), starts.data()}, window.data(),
      window.size(), lags, r.data());
  return r;
}

Scratch<float> voicing(std::span<const float> signal, std::span<const std::int32_t> starts) {
  constexpr int kLength = 320, kShortest = 20, kLags = 101;
  std::array<float, kLength> flat;
  flat.fill(1);
  const Scratch<float> r = autocorrelations(signal, starts, flat, kLags);
  Scratch<float> best(starts.size(), 0.f);
  for (std::size_t t = 0; t < starts.size(); ++t) {
    const float* lags = &r[t * kLags];
    for (int lag = kShortest; lag < kLags; ++lag) {
      best[t] = std::max(best[t], lags[lag] * (float{kLength} / (kLength - lag)));
    }
    best[t] = std::min(1.f, best[t] / (lags[0] + 1e-12f));
  }
  return best;
}

void reflection_coefficients(std::span<const float> r, std::span<double> reflection) {
  // Noise 60 dB down keeps a pure tone's recursion stable with single-precision lags.
  constexpr double kWhiteNoiseCorrection = 1 + 1e-6, kLimit = 0.9999;
  const int order = reflection.size();
  std::array<double, kMaxOrder> forward, backward;
  std::copy_n(r.begin() + 1, order, forward.begin());
  std::copy_n(r.begin(), order, backward.begin());
  backward[0] = backward[0] * kWhiteNoiseCorrection + 1e-30;
  for (int m = 0; m < order; ++m) {
    const double k = backward[0] > 0 ? std::clamp(forward[m] / backward[0], -kLimit, kLimit) : 0;
    reflection[m] = k;
    for (int i = 0; i < order - m; ++i) {
      const double f = forward[m + i], b = backward[i];
      forward[m + i] = f - k * b;
      backward[i] = b - k * f;
    }
  }
}

void frame_reflection_coefficients(std::span<const float> frame, std::span<double> reflection) {
  // Asking for whole vectors of lags keeps the kernel on its fast path.
  const int lags = (reflection.size() / simd::kMaxLanes + 1) * simd::kMaxLanes;
  const Room<float> padded = with_zeros(frame, 0, lags);
  std::array<float, kMaxOrder + simd::kMaxLanes> r;
  simd::kernels().slide(padded.get(), padded.get(), frame.size(), lags, r.data());
  reflection_coefficients(r, reflection);
}

void error_filter(std::span<const double> reflection, std::span<double> filter) {
  filter[0] = 1;
  for (std::size_t m = 1; m <= reflection.size(); ++m) {
    const double k = -reflection[m - 1];
    for (std::size_t i = 1; i <= m / 2; ++i) {
      const double low = filter[i], high = filter[m - i];
      filter[i] = low + k * high;
      filter[m - i] = high + k * low;
    }
    filter[m] = k;
  }
}

void tube_areas(std::span<const double> reflection, std::span<double> areas) {
  double area = 1;
  for (std::size_t tube = 0; tube < areas.size(); ++tube) {
    const double k = reflection[reflection.size() - 1 - tube];
    areas[tube] = area *= (1 + k) / (1 - k);
  }
}

}  // namespace voxgauge::dsp
