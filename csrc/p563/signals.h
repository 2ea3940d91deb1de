// Pre-processing: the three versions of a window that the parameters are measured on. All are at
// 8 kHz and in 16-bit units, as P.563's thresholds assume.
#pragma once

#include <span>
#include <vector>

#include "dsp/filter.h"
#include "dsp/voice_activity.h"

namespace voxgauge::p563 {

inline constexpr int kRateHz = dsp::kTelephoneRateHz;
inline constexpr float kFullScale = 32768;
inline constexpr float kNominalRms = 1642.3f;  // -26 dBov

struct Signals {
  // The window has no DC offset and an active power of one.
  explicit Signals(std::span<const float> window);

  std::vector<float> flat;  // At -26 dBov by P.56, and unfiltered.
  dsp::VoiceActivity voice;
  std::vector<float> normal;  // At -26 dBov while `voice` is active, and high-passed at 100 Hz.
  float normal_gain;          // From `flat` to `normal`.
  std::vector<float> heard;   // See as_heard.
};

// Sets the power between 250 and 3000 Hz to 1e7, and applies a handset's receiving response.
std::vector<float> as_heard(std::span<const float> signal);

}  // namespace voxgauge::p563
