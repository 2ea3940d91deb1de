// The power of a conversation's steady noise, and of its speech without that noise.
#pragma once

#include "inspection/conversation.h"

namespace voxgauge::inspection {

// With full scale at 1.
struct Powers {
  double speech, noise;
};

// The conversation holds speech.
Powers speech_and_noise(const Conversation& conversation);

}  // namespace voxgauge::inspection
