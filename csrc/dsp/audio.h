#pragma once

#include <span>

#include "base/error.h"

namespace voxgauge::dsp {

inline constexpr int kTelephoneRateHz = 8000, kWideRateHz = 16000;

// Samples at one of those two rates.
struct Audio {
  std::span<const float> samples;
  int rate_hz;

  double seconds() const { return double(samples.size()) / rate_hz; }
};

// Chooses what was made for one of those two rates. Any other rate is a fault in the caller.
template <class T>
const T& for_rate(int rate_hz, const T& telephone, const T& wide) {
  if (rate_hz == kTelephoneRateHz) return telephone;
  if (rate_hz == kWideRateHz) return wide;
  throw Error(Error::Kind::kArgument,
              "audio is analysed at 8000 or 16000 Hz, not " + std::to_string(rate_hz));
}

}  // namespace voxgauge::dsp
