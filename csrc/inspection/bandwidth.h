#pragma once

#include "inspection/excerpt.h"

namespace voxgauge::inspection {

// The highest frequency at which the speech's mean spectrum is within 45 dB of its peak.
class BandwidthMeter {
 public:
  BandwidthMeter();

  // In hertz. The excerpt holds speech.
  double operator()(const Excerpt& excerpt) const;

 private:
  dsp::Spectrogram narrow_, wide_;
};

}  // namespace voxgauge::inspection
