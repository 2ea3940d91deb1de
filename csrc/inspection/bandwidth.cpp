#include "inspection/bandwidth.h"

#include <algorithm>

#include "base/lasting.h"
#include "dsp/spectrogram.h"

namespace voxgauge::inspection {
namespace {

constexpr int kBinHz = SpeechSpectrum::kBinHz;
constexpr double kRange = 3.2e-5;

dsp::Spectrogram design(int rate_hz) {
  const int size = rate_hz / kBinHz;
  return dsp::Spectrogram({.fft_size = size,
                           .hop = size,
                           .window_lengths = {size},
                           .band_edges = dsp::Spectrogram::single_bins(1, size / 2),
                           .shape = dsp::Window::kBlackmanHarris});
}

const dsp::Spectrogram& spectrogram_at(int rate_hz) {
  static const auto& both =
      lasting(std::array{design(dsp::kTelephoneRateHz), design(dsp::kWideRateHz)});
  return both[rate_hz == dsp::kWideRateHz];
}

}  // namespace

void prepare_spectra() { spectrogram_at(dsp::kWideRateHz); }

void SpeechSpectrum::add(const HighBand& powers) {
  for (int b = 0; b < kHighBands; ++b) high_band[b] += powers[b];
}

void SpeechSpectrum::add(const Excerpt& excerpt) {
  const dsp::Audio audio = excerpt.normalised();
  const int step = audio.rate_hz / 1000 * kStepMs;
  Scratch<std::int32_t> centres;
  centres.reserve(excerpt.steps());
  for (int t = 0; t < excerpt.steps(); ++t) {
    if (excerpt.is_speech(t)) centres.push_back(t * step + step / 2);
  }
  const dsp::Spectrogram& spectrogram = spectrogram_at(audio.rate_hz);
  const Scratch<float> densities = spectrogram.at(audio.samples, centres);
  const int count = spectrogram.bands();
  std::array<float, std::tuple_size_v<decltype(bins)>> sums{};
  for (std::size_t i = 0; i < densities.size(); i += count) {
    for (int b = 0; b < count; ++b) sums[b] += densities[i + b];
  }
  const double gain = excerpt.level().power * kBinHz / (audio.rate_hz / 2);
  for (int b = 0; b < count; ++b) bins[b] += gain * sums[b];
}

SpeechSpectrum& SpeechSpectrum::operator+=(const SpeechSpectrum& other) {
  std::ranges::transform(bins, other.bins, bins.begin(), std::plus{});
  std::ranges::transform(high_band, other.high_band, high_band.begin(), std::plus{});
  return *this;
}

double SpeechSpectrum::bandwidth_hz(int input_rate_hz) const {
  const int most_hz = input_rate_hz / 2;
  const double least = std::ranges::max(bins) * kRange;
  for (int b = kHighBands - 1; b >= 0; --b) {
    if (high_band[b] * kBinHz / kHighBandHz > least)
      return std::min(most_hz, kHighBandStartHz + (b + 1) * kHighBandHz);
  }
  int top = bins.size();
  while (top > 1 && bins[top - 1] < least) --top;
  // The bin at half the sample rate is not measured, so the one under it speaks for it.
  const int next_hz = (top + 1) * kBinHz;
  return next_hz >= std::min(most_hz, kHighBandStartHz) ? std::min(most_hz, next_hz) : top * kBinHz;
}

}  // namespace voxgauge::inspection
