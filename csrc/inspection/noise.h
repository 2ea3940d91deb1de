// The power of an excerpt's steady noise, and of its speech without that noise.
#pragma once

#include "inspection/excerpt.h"

namespace voxgauge::inspection {

// With full scale at 1.
struct Powers {
  double speech, noise;
};

// The excerpt holds speech.
Powers speech_and_noise(const Excerpt& excerpt);

}  // namespace voxgauge::inspection
