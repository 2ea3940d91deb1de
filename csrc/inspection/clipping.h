// Clipping piles samples up at one level, where speech has ever fewer. Looking for the pile and not
// for 32,767 finds it in G.711, and after a change of gain or of sample rate.
#pragma once

#include "dsp/audio.h"
#include "dsp/gaps.h"

namespace voxgauge::inspection {

struct Clipping {
  std::int64_t samples = 0;
  Scratch<dsp::Run> stretches_ms;
};

Clipping find_clipping(dsp::Audio audio);

}  // namespace voxgauge::inspection
