#include "neural/excitation.h"

#include "dsp/resampler.h"
#include "simd/dispatch.h"

namespace voxgauge::neural {

net::FeatureMap<> excitation(dsp::Audio audio, float floor, net::Border border) {
  // The band ends at 3.4 kHz. Above that, telephone audio depends on who resampled it.
  constexpr double kBandShare = 0.84;
  // Never destroyed, so that a stream can still be finished while its program exits.
  static const auto* const filters =
      new dsp::ResamplingFilter[]{{dsp::kTelephoneRateHz, dsp::kTelephoneRateHz, kBandShare},
                                  {dsp::kWideRateHz, dsp::kTelephoneRateHz, kBandShare}};
  const Scratch<float> low_band =
      dsp::for_rate(audio.rate_hz, filters[0], filters[1])(audio.samples);
  net::FeatureMap map(audio.samples.size() / (audio.rate_hz / 100), kExcitationShape, border);
  const simd::Kernels& kernels = simd::kernels();
  const float peak = kernels.moments(low_band.data(), low_band.size()).peak + floor;
  kernels.excitation({low_band.data(), std::ssize(low_band), -simd::kExcitationLead,
                      simd::kExcitationHop, map.rows()},
                     floor, peak, map.row(0), map.stride());
  return map;
}

}  // namespace voxgauge::neural
