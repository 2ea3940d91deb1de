// What a window or a recording measures, in physical units. NaN stands for not measured.
#pragma once

#include <cmath>

#include "dsp/speech_level.h"
#include "dsp/statistics.h"

namespace voxgauge {

struct Measures {
  dsp::SpeechLevel level;
  // The rest are measured only where there is speech to rate.
  double speech_power = NAN, noise_power = NAN;  // The former is without the latter.
  double bandwidth_hz = NAN;
  double clipped_share = NAN;  // Of the samples.
  double srmr = NAN;

  double noise_level_dbov() const { return dsp::decibels(noise_power); }
  double snr_db() const { return dsp::decibels(speech_power / noise_power); }
};

}  // namespace voxgauge
