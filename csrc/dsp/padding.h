#pragma once

#include <algorithm>
#include <span>

#include "base/scratch.h"

namespace voxgauge::dsp {

// A copy of the signal between so many zeros, for a filter to slide over.
inline Room<float> with_zeros(std::span<const float> signal, std::size_t before,
                              std::size_t after) {
  Room<float> padded = room_for(before + signal.size() + after);
  std::fill_n(std::ranges::copy(signal, std::fill_n(padded.get(), before, 0.f)).out, after, 0.f);
  return padded;
}

}  // namespace voxgauge::dsp
