#include "neural/trunk.h"

#include <cmath>

#include "dsp/audio.h"
#include "net/outputs.h"
#include "neural/excitation.h"
#include "simd/dispatch.h"

namespace voxgauge::neural {
namespace {

constexpr int kEvidenceSize = Evidence().size();
constexpr float kUsualPeak = 8;  // Of speech at unit power.

net::FeatureMap<> excitation_of(const steps::Levelled& audio, float floor, net::Border border) {
  constexpr int kStep = Features::kFramesPerStep * simd::kExcitationHop;
  net::FeatureMap map(audio.steps * Features::kFramesPerStep, kExcitationShape, border);
  simd::kernels().excitation({audio.low_band.get(), (audio.steps + 2) * kStep,
                              kStep - simd::kExcitationLead, simd::kExcitationHop, map.rows()},
                             floor, kUsualPeak, map.row(0), map.stride());
  return map;
}

// As in the spectra, a value is ln(1 + density / floor).
net::FeatureMap<> logarithms_of(std::span<const HighBand> powers, float floor, net::Border border) {
  const float gain = dsp::kWideRateHz / 2.f / kHighBandHz / floor;
  net::FeatureMap map(powers.size(), Features::kHighBandShape, border);
  for (int t = 0; t < map.rows(); ++t) {
    std::ranges::transform(powers[t], map.row(t), [=](float power) { return 1 + gain * power; });
    simd::kernels().logarithm(map.row(t), kHighBands);
  }
  return map;
}

}  // namespace

Features::Features(const steps::LogSpectra& front_end, const steps::Levelled& audio,
                   std::span<const HighBand> high_band, const std::array<net::Border, 3>& borders)
    : spectra(front_end(audio.samples.get(), audio.rate_hz, audio.steps, borders[0])),
      excitation(rounded(excitation_of(audio, front_end.floor(), borders[1]))),
      high(rounded(logarithms_of(high_band, front_end.floor(), borders[2]))) {}

Trunk::Trunk(const ModelFile& file)
    : spectra_(file, Features::kFramesPerStep),
      spectral_(file, "spectral", spectra_.shape()),
      excitation_(file, "excitation", kExcitationShape),
      high_(file, "high", Features::kHighBandShape),
      context_(file, "context", spectral_.output_shape()),
      delay_steps_(steps::delay_steps_of(file)) {
  const net::Shape joined = spectral_.output_shape(), last = context_.output_shape();
  require(joined.columns == 1 && joined == excitation_.output_shape() &&
              joined == high_.output_shape() &&
              spectral_.time_stride() == Features::kFramesPerStep &&
              excitation_.time_stride() == Features::kFramesPerStep && high_.time_stride() == 1 &&
              context_.time_stride() == 1,
          "has branches that do not line up");
  // The evidence is in the last channels, after those that have names.
  const net::Outputs outputs(file, "step_outputs", {last.columns, last.channels - kEvidenceSize});
  weight_ = outputs.place("weight");
  erased_ = outputs.place("erased"), repeated_ = outputs.place("repeated");
  const HighBand nothing{};
  Step unused;
  (*this)(steps::silent_step(), {&nothing, 1}, silent_history_, {&unused, 1});
}

void Trunk::operator()(const steps::Levelled& audio, std::span<const HighBand> high_band,
                       History& history, std::span<Step> steps) const {
  Features features(spectra_, audio, high_band,
                    {spectral_.border(), excitation_.border(), high_.border()});
  const auto sum = spectral_(std::move(features.spectra), history.spectral, context_.border());
  const auto add = [&](const net::FeatureMap<>& branch) {
    std::transform(sum.row(0), sum.row(sum.rows()), branch.row(0), sum.row(0), std::plus{});
  };
  add(excitation_(std::move(features.excitation), history.excitation));
  add(high_(std::move(features.high), history.high));
  const auto outputs = context_(rounded(sum), history.context);
  for (int t = 0; t < audio.steps; ++t) {
    const float *row = outputs.row(t), *end = row + outputs.shape().channels;
    // Bounded odds keep the weight above zero, so that any span with sound has a score.
    steps[t].weight = 1 / (1 + std::exp(-std::max(row[weight_], -20.f)));
    steps[t].concealed = std::max(row[erased_], row[repeated_]);
    std::transform(end - kEvidenceSize, end, steps[t].evidence.begin(),
                   [](float value) { return std::max(value, 0.f); });
  }
}

}  // namespace voxgauge::neural
