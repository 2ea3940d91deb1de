#include "dsp/spectrogram.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "simd/dispatch.h"

namespace voxgauge::dsp {
namespace {

constexpr int kMaxWindows = 4;

bool is_valid(const Spectrogram::Settings& s) {
  const auto& edges = s.band_edges;
  for (std::size_t i = 0; i + 1 < edges.size(); i += 2) {
    if (edges[i] >= edges[i + 1]) return false;
  }
  const auto fits = [&](int length) { return length >= 4 && length <= s.fft_size; };
  return s.fft_size >= simd::kMinFftSize && s.fft_size <= simd::kMaxFftSize &&
         std::has_single_bit(unsigned(s.fft_size)) && s.hop > 0 && s.hop <= s.fft_size &&
         !s.window_lengths.empty() && s.window_lengths.size() <= kMaxWindows &&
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
    std::ranges::copy(make_unit_window(settings_.shape, length),
                      &windows_[w * settings_.fft_size + (settings_.fft_size - length) / 2]);
  }
  for (float& value : windows_) value *= std::sqrt(settings_.gain);
}

std::vector<int> Spectrogram::single_bins(int low, int high) {
  std::vector<int> edges;
  for (int bin = low; bin < high; ++bin) edges.insert(edges.end(), {bin, bin + 1});
  return edges;
}

void Spectrogram::compute(std::span<const float> signal, int frames, float* out,
                          std::ptrdiff_t stride, const std::int32_t* lags) const {
  const Settings& s = settings_;
  run({signal.data(), std::ssize(signal), (s.hop - s.fft_size) / 2, s.hop, frames, lags}, out,
      stride);
}

Scratch<float> Spectrogram::operator()(std::span<const float> signal) const {
  Scratch<float> values(std::size_t(frames(signal.size())) * bands() * windows());
  compute(signal, frames(signal.size()), values.data(), bands() * windows());
  return values;
}

Scratch<float> Spectrogram::at(std::span<const float> signal,
                               std::span<const std::int32_t> centres) const {
  Scratch<float> values(centres.size() * bands() * windows());
  run({signal.data(), std::ssize(signal), -settings_.fft_size / 2, 0, int(centres.size()),
       centres.data()},
      values.data(), bands() * windows());
  return values;
}

void Spectrogram::run(const simd::Framing& framing, float* out, std::ptrdiff_t stride) const {
  const Settings& s = settings_;
  const auto room = room_for((2 * s.fft_size + windows() * bands()) * simd::kMaxLanes);
  simd::kernels().band_powers(framing,
                              {windows_.data(), s.band_edges.data(), s.fft_size, windows(), bands(),
                               s.log_floor, room.get()},
                              out, stride);
}

}  // namespace voxgauge::dsp
