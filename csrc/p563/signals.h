// Pre-processing: the three versions of a window that the parameters are measured on. All are at
// 8 kHz and in 16-bit units, as P.563's thresholds assume.
#pragma once

#include <span>

#include "base/scratch.h"
#include "dsp/filter.h"
#include "dsp/voice_activity.h"

namespace voxgauge::p563 {

inline constexpr int kRateHz = dsp::kTelephoneRateHz;
inline constexpr float kFullScale = 32768;
inline constexpr float kNominalRms = 1642.3f;      // -26 dBov
inline constexpr float kRoundingPower = 1.f / 12;  // Of rounding to 16 bits.

struct Signals {
  // The window has no DC offset and an active power of one.
  explicit Signals(std::span<const float> window);

  Scratch<float> flat;  // At -26 dBov by P.56, and unfiltered.
  dsp::VoiceActivity voice;
  Scratch<float> normal;  // At -26 dBov while `voice` is active, and high-passed at 100 Hz.
  float normal_gain;      // From `flat` to `normal`.
  Scratch<float> heard;   // See as_heard.
};

// Sets the power between 250 and 3000 Hz to 1e7, and applies a handset's receiving response.
Scratch<float> as_heard(std::span<const float> signal);

}  // namespace voxgauge::p563
