// The noise that a sender asks to have played in its pauses (RFC 3389).
#pragma once

#include <array>

#include "rtp/bytes.h"

namespace voxgauge::rtp {

class ComfortNoise {
 public:
  // Takes a level and, if the sender gives them, the reflection coefficients of a spectrum.
  void describe(Bytes payload);
  void generate(std::span<float> sound);

 private:
  static constexpr std::size_t kMaxOrder = 16;

  std::array<float, kMaxOrder> reflections_{};
  std::array<float, kMaxOrder + 1> lattice_{};
  std::size_t order_ = 0;
  float excitation_peak_ = 0;
  std::uint32_t random_ = 1;
};

}  // namespace voxgauge::rtp
