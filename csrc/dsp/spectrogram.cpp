#include "dsp/spectrogram.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "simd/dispatch.h"

namespace voxgauge::dsp {
namespace {

bool is_valid(const Spectrogram::Settings& s) {
  const auto& edges = s.band_edges;
  for (std::size_t i = 0; i + 1 < edges.size(); i += 2) {
    if (edges[i] >= edges[i + 1]) return false;
  }
  const auto fits = [&](int length) { return length >= 4 && length <= s.fft_size; };
  return s.fft_size > 0 && s.fft_size <= simd::kFftSizeLimit && s.fft_size % simd::kMaxLanes == 0 &&
         s.hop > 0 && s.hop <= s.fft_size && !s.window_lengths.empty() &&
         s.window_lengths.size() <= simd::kWindowLimit &&
         std::ranges::all_of(s.window_lengths, fits) && !edges.empty() && edges.size() % 2 == 0 &&
         edges.front() >= 1 && edges.back() <= s.fft_size / 2 && std::ranges::is_sorted(edges);
}

}  // namespace

Spectrogram::Spectrogram(Settings settings) : settings_(std::move(settings)) {
  if (!is_valid(settings_)) {
    throw Error(Error::Kind::kArgument, "the spectrogram's sizes or band edges are out of range");
  }
  windows_.resize(windows() * settings_.fft_size);
  for (int w = 0; w < windows(); ++w) {
    const int length = settings_.window_lengths[w];
    float* window = &windows_[w * settings_.fft_size + (settings_.fft_size - length) / 2];
    const double unit_energy = 1 / std::sqrt(0.375 * length);
    for (int n = 0; n < length; ++n) {
      window[n] = unit_energy * std::pow(std::sin(std::numbers::pi * (n + 0.5) / length), 2);
    }
  }
}

void Spectrogram::compute(std::span<const float> signal, int frames, float* out,
                          std::ptrdiff_t stride, const std::int32_t* lags) const {
  const Settings& s = settings_;
  simd::kernels().band_powers(
      {signal.data(), std::ssize(signal), (s.hop - s.fft_size) / 2, s.hop, frames, lags},
      {windows_.data(), s.band_edges.data(), s.fft_size, windows(), bands(), s.log_floor}, out,
      stride);
}

}  // namespace voxgauge::dsp
