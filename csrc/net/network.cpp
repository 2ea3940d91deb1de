#include "net/network.h"

#include <cmath>

namespace voxgauge::net {
namespace {

constexpr int kStatistics = 3;
constexpr float kWeightFloor = 1e-3f, kVarianceFloor = 1e-4f;

// Per thread and not per stream, so that idle streams cost little.
struct Workspace {
  FeatureMap spectra, excitation, steps, frames, summary, spare;
};

// out = a + b, or a copy of a, with a new border.
void gather(const FeatureMap& a, const FeatureMap* b, FeatureMap& out, Border border) {
  out.reset(a.rows(), a.shape(), border);
  const int size = a.rows() * a.shape().channels;
  if (b) {
    std::transform(a.row(0), a.row(0) + size, b->row(0), out.row(0), std::plus{});
  } else {
    std::copy_n(a.row(0), size, out.row(0));
  }
}

// Writes each channel's mean and deviation during speech, then its mean over the whole window.
// Returns the expected number of steps that hold speech.
float pool(const FeatureMap& steps, const FeatureMap& frames, float* out) {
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
  return speech;
}

}  // namespace

Network::Network(const ModelFile& file)
    : front_end_(file.integers("front_end.window_lengths"), file.integers("front_end.band_edges"),
                 file.number("front_end.floor")),
      spectral_(file, "spectral", front_end_.spectra_shape()),
      excitation_(file, "excitation", front_end_.excitation_shape()),
      context_(file, "context", spectral_.output_shape()),
      frames_(file, "frames", context_.output_shape()),
      head_(file, "head", {1, kStatistics * context_.output_shape().channels}) {
  require(spectral_.output_shape() == excitation_.output_shape() &&
              spectral_.time_stride() == excitation_.time_stride() && context_.time_stride() == 1 &&
              frames_.time_stride() == 1,
          "has branches that do not line up");
}

Prediction Network::predict(std::span<const float> window) const {
  thread_local Workspace workspace;
  auto& [spectra, excitation, steps, frames, summary, spare] = workspace;

  front_end_.spectra(window, spectra, spectral_.padding());
  spectral_.apply(spectra, spare);
  front_end_.excitation(window, excitation, excitation_.padding());
  excitation_.apply(excitation, spare);
  gather(spectra, &excitation, steps, context_.padding());
  context_.apply(steps, spare);
  gather(steps, nullptr, frames, frames_.padding());
  frames_.apply(frames, spare);

  summary.reset(1, {1, kStatistics * steps.shape().channels}, head_.padding());
  const float speech_share = pool(steps, frames, summary.row(0)) / steps.rows();
  head_.apply(summary, spare);
  const float* y = summary.row(0);
  return {{y[0], y[1]}, {y[2], y[3]}, y[4], speech_share * window.size() / FrontEnd::kRateHz};
}

}  // namespace voxgauge::net
