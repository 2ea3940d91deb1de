// A network that follows a stream needs to hear a little of what comes after a step.
#pragma once

#include "model/model_file.h"

namespace voxgauge::steps {

inline constexpr int kMaxDelaySteps = 32;

// How many steps late the file's network says what it has to say of a step.
inline int delay_steps_of(const ModelFile& file) {
  const float delay = file.number("delay_steps");
  require(delay >= 0 && delay <= kMaxDelaySteps, "looks too far ahead");
  return delay;
}

}  // namespace voxgauge::steps
