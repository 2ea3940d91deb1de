#include "net/front_end.h"

#include "base/error.h"
#include "dsp/resampler.h"
#include "simd/dispatch.h"

namespace voxgauge::net {

FrontEnd::FrontEnd(std::vector<int> window_lengths, std::vector<int> band_edges, float floor)
    : spectrogram_({kFftSize, kHop, std::move(window_lengths), std::move(band_edges), floor}) {
  if (!(floor >= 1e-12f && floor <= 1)) {
    throw Error(Error::Kind::kArgument, "the front end's floor is out of range");
  }
}

Shape FrontEnd::excitation_shape() const { return {1, simd::kExcitationFeatures}; }

void FrontEnd::spectra(std::span<const float> window, FeatureMap& map, Border border) const {
  map.reset(spectrogram_.frames(window.size()), spectra_shape(), border);
  spectrogram_.compute(window, map.rows(), map.row(0), map.stride());
}

void FrontEnd::excitation(std::span<const float> window, FeatureMap& map, Border border) const {
  // The band ends at 3.4 kHz. Above that, telephone audio depends on who resampled it.
  constexpr double kBandShare = 0.84;
  thread_local AlignedVector low_band;
  dsp::resample(window, kRateHz, kRateHz * simd::kExcitationHop / kHop, low_band, kBandShare);
  map.reset(spectrogram_.frames(window.size()), excitation_shape(), border);
  const simd::Kernels& kernels = simd::kernels();
  const float floor = spectrogram_.settings().log_floor;
  const float peak = kernels.moments(low_band.data(), low_band.size()).peak + floor;
  kernels.excitation({low_band.data(), std::ssize(low_band), -simd::kExcitationLead,
                      simd::kExcitationHop, map.rows()},
                     floor, peak, map.row(0), map.stride());
}

}  // namespace voxgauge::net
