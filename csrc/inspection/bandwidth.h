#pragma once

#include "inspection/conversation.h"

namespace voxgauge::inspection {

// The highest frequency at which the speech's mean spectrum is within 45 dB of its peak.
class BandwidthMeter {
 public:
  BandwidthMeter();

  // In hertz. The conversation holds speech.
  double operator()(const Conversation& conversation) const;

 private:
  dsp::Spectrogram narrow_, wide_;
};

}  // namespace voxgauge::inspection
