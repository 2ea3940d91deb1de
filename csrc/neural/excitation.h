// The network's second view of a window: the shape of its waveform, every 10 ms.
#pragma once

#include "dsp/audio.h"
#include "net/feature_map.h"

namespace voxgauge::neural {

inline constexpr net::Shape kExcitationShape = {1, simd::kExcitationFeatures};

// The audio is normalised, and `floor` is that of the spectra.
net::FeatureMap<> excitation(dsp::Audio audio, float floor, net::Border border);

}  // namespace voxgauge::neural
