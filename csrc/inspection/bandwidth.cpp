#include "inspection/bandwidth.h"

namespace voxgauge::inspection {
namespace {

constexpr int kBinHz = 125, kMostBins = dsp::kWideRateHz / 2 / kBinHz;
constexpr float kRange = 3.2e-5f;

dsp::Spectrogram design(int rate_hz) {
  const int size = rate_hz / kBinHz;
  return dsp::Spectrogram({.fft_size = size,
                           .hop = size,
                           .window_lengths = {size},
                           .band_edges = dsp::Spectrogram::single_bins(1, size / 2),
                           .shape = dsp::Window::kBlackmanHarris});
}

}  // namespace

BandwidthMeter::BandwidthMeter()
    : narrow_(design(dsp::kTelephoneRateHz)), wide_(design(dsp::kWideRateHz)) {}

double BandwidthMeter::operator()(const Excerpt& excerpt) const {
  const dsp::Audio audio = excerpt.normalised();
  const int step = audio.rate_hz / 1000 * kStepMs;
  Scratch<std::int32_t> centres;
  for (int t = 0; t < excerpt.steps(); ++t) {
    if (excerpt.is_speech(t)) centres.push_back(t * step + step / 2);
  }
  const dsp::Spectrogram& spectrogram = dsp::for_rate(audio.rate_hz, narrow_, wide_);
  const Scratch<float> powers = spectrogram.at(audio.samples, centres);
  const int bins = spectrogram.bands();
  float sums[kMostBins] = {};
  for (std::size_t i = 0; i < powers.size(); i += bins) {
    for (int b = 0; b < bins; ++b) sums[b] += powers[i + b];
  }
  const float least = std::ranges::max(sums) * kRange;
  int top = bins;
  while (top > 1 && sums[top - 1] < least) --top;
  return top == bins ? audio.rate_hz / 2 : top * kBinHz;
}

}  // namespace voxgauge::inspection
