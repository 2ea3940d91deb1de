#include "hmm/bark_features.h"

#include <numeric>

#include "base/lasting.h"
#include "dsp/envelope.h"
#include "dsp/spectrogram.h"
#include "dsp/statistics.h"

namespace voxgauge::hmm {
namespace {

constexpr int kFrame = 256;
constexpr float kFloor = 3e-6f;  // For each bin: white noise 55 dB under the speech.

const dsp::Spectrogram& half_barks() {
  static const auto& spectrogram = lasting([] {
    const auto first_bin = [](int band) {
      const double hz = 650 * std::sinh(std::asinh(300.0 / 650) + band / 14.0);
      return std::min<int>(kFrame / 2, std::ceil(hz * kFrame / 8000));
    };
    std::vector<int> edges;
    for (int band = 0; band < kBands; ++band)
      edges.insert(edges.end(), {first_bin(band), first_bin(band + 1)});
    return dsp::Spectrogram({kFrame, kFrame / 2, {kFrame}, edges});
  }());
  return spectrogram;
}

void subtract_mean(std::span<float> energies) {
  Scratch<float> totals;
  for (std::size_t i = 0; i < energies.size(); i += kBands)
    totals.push_back(std::reduce(&energies[i], &energies[i] + kBands));
  Scratch<float> sorted = totals;
  const float median = dsp::quantile(sorted, 0.5);
  dsp::Mean means[kBands];
  for (std::size_t t = 0; t < totals.size(); ++t) {
    for (int b = 0; totals[t] >= median && b < kBands; ++b) means[b].add(energies[t * kBands + b]);
  }
  for (int b = 0; b < kBands; ++b) {
    const float mean = *means[b];
    for (std::size_t i = b; i < energies.size(); i += kBands) energies[i] -= mean;
  }
}

}  // namespace

Scratch<float> BarkFeatures::operator()(std::span<const float> window) const {
  Scratch<float> energies = half_barks()(window);
  const int* edges = half_barks().settings().band_edges.data();
  for (std::size_t i = 0; i < energies.size(); i += kBands) {
    for (int b = 0; b < kBands; ++b)
      energies[i + b] = (energies[i + b] + kFloor) * (edges[2 * b + 1] - edges[2 * b]);
  }
  if (logarithmic) dsp::to_decibels(energies, 0);
  if (remove_mean) subtract_mean(energies);

  const std::ptrdiff_t frames = energies.size() / kBands;
  Scratch<float> features(frames * dimensions());
  for (std::ptrdiff_t t = 0; t < frames; ++t) {
    const float *now = &energies[t * kBands], *before = t > 0 ? now - kBands : now,
                *after = t + 1 < frames ? now + kBands : now;
    float* row = &features[t * dimensions()];
    for (int b = 0; b < kBands; ++b) row[b] = now[b];
    for (int b = 0; differences > 0 && b < kBands; ++b) row[kBands + b] = after[b] - before[b];
    for (int b = 0; differences > 1 && b < kBands; ++b)
      row[2 * kBands + b] = after[b] - 2 * now[b] + before[b];
  }
  return features;
}

}  // namespace voxgauge::hmm
