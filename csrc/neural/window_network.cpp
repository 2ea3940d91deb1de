#include "neural/window_network.h"

#include <cmath>

#include "neural/excitation.h"

namespace voxgauge::neural {
namespace {

constexpr int kStatistics = 3;
constexpr float kWeightFloor = 1e-3f, kVarianceFloor = 1e-4f;

// Writes each channel's mean and deviation during speech, then its mean over the whole window.
void pool(const net::FeatureMap<>& steps, const net::FeatureMap<>& frames, float* out) {
  const int channels = steps.shape().channels;
  float *mean = out, *deviation = out + channels, *overall = out + 2 * channels;
  std::fill_n(out, kStatistics * channels, 0.f);
  float speech = 0;
  for (int t = 0; t < steps.rows(); ++t) {
    const float p = 1 / (1 + std::exp(-frames.row(t)[0])), weight = p + kWeightFloor;
    const float* x = steps.row(t);
    for (int c = 0; c < channels; ++c) {
      mean[c] += weight * x[c];
      deviation[c] += weight * x[c] * x[c];
      overall[c] += x[c];
    }
    speech += p;
  }
  const float total = speech + kWeightFloor * steps.rows();
  for (int c = 0; c < channels; ++c) {
    mean[c] /= total;
    deviation[c] =
        std::sqrt(std::max(0.f, deviation[c] / total - mean[c] * mean[c]) + kVarianceFloor);
    overall[c] /= steps.rows();
  }
}

}  // namespace

WindowNetwork::WindowNetwork(const ModelFile& file)
    : spectra_(kHop, file),
      spectral_(file, "spectral", spectra_.shape(), net::Precision::kFixed),
      excitation_(file, "excitation", kExcitationShape),
      context_(file, "context", spectral_.output_shape()),
      frames_(file, "frames", context_.output_shape()),
      head_(file, "head", {1, kStatistics * context_.output_shape().channels}) {
  require(spectral_.output_shape() == excitation_.output_shape() && spectral_.time_stride() == 4 &&
              excitation_.time_stride() == 4 && context_.time_stride() == 1 &&
              frames_.time_stride() == 1,
          "has branches that do not line up");
}

Prediction WindowNetwork::predict(dsp::Audio audio) const {
  const auto heard = spectral_(spectra_(audio, spectral_.padding()), context_.padding());
  const auto shapes = excitation_(excitation(audio, spectra_.floor(), excitation_.padding()));
  float* sum = heard.row(0);
  std::transform(sum, heard.row(heard.rows()), shapes.row(0), sum, std::plus{});
  const auto steps = context_(heard, frames_.padding());
  auto frames = frames_(steps);
  const net::FeatureMap summary(1, {1, kStatistics * steps.shape().channels}, head_.padding());
  pool(steps, frames, summary.row(0));
  return {std::move(frames), head_(summary)};
}

}  // namespace voxgauge::neural
