#include "neural/excitation.h"

#include "dsp/resampler.h"
#include "simd/dispatch.h"

namespace voxgauge::net {

FeatureMap<> excitation(dsp::Audio audio, float floor, Border border) {
  // The band ends at 3.4 kHz. Above that, telephone audio depends on who resampled it.
  constexpr double kBandShare = 0.84;
  static const dsp::ResamplingFilter kFilters[] = {
      {dsp::kTelephoneRateHz, dsp::kTelephoneRateHz, kBandShare},
      {dsp::kWideRateHz, dsp::kTelephoneRateHz, kBandShare}};
  const Scratch<float> low_band = kFilters[audio.is_wide()](audio.samples);
  FeatureMap map(audio.samples.size() / (audio.rate_hz / 100), kExcitationShape, border);
  const simd::Kernels& kernels = simd::kernels();
  const float peak = kernels.moments(low_band.data(), low_band.size()).peak + floor;
  kernels.excitation({low_band.data(), std::ssize(low_band), -simd::kExcitationLead,
                      simd::kExcitationHop, map.rows()},
                     floor, peak, map.row(0), map.stride());
  return map;
}

}  // namespace voxgauge::net
