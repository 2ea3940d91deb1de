// The network's second view of a window: the shape of its waveform, every 10 ms.
#pragma once

#include "dsp/audio.h"
#include "net/feature_map.h"

namespace voxgauge::net {

inline constexpr Shape kExcitationShape = {1, simd::kExcitationFeatures};

// The audio is normalised, and `floor` is that of the spectra.
FeatureMap<> excitation(dsp::Audio audio, float floor, Border border);

}  // namespace voxgauge::net
