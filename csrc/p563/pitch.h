// Pitch, and a mark on each glottal cycle.
#pragma once

#include "base/scratch.h"
#include "p563/signals.h"

namespace voxgauge::p563 {

struct Pitch {
  static constexpr int kHop = 256;

  struct Mark {
    int at, period;  // In samples.
  };

  explicit Pitch(const Signals& signals);

  Scratch<int> periods;  // For each hop. Zero if it is unvoiced.
  Scratch<Mark> marks;
};

}  // namespace voxgauge::p563
