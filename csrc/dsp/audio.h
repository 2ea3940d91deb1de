#pragma once

#include <span>

namespace voxgauge::dsp {

inline constexpr int kTelephoneRateHz = 8000, kWideRateHz = 16000;

// Samples at one of those two rates.
struct Audio {
  std::span<const float> samples;
  int rate_hz;

  double seconds() const { return double(samples.size()) / rate_hz; }
  bool is_wide() const { return rate_hz == kWideRateHz; }
};

}  // namespace voxgauge::dsp
