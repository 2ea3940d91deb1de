// Active speech level, ITU-T P.56 method B.
//
// The envelope advances in 2 ms blocks, and the thresholds descend from its peak instead of from
// full scale, so that a change of gain moves the level by exactly that gain. The result is the
// Recommendation's for the signal scaled to put that peak on a threshold.
#pragma once

#include <span>

namespace voxgauge::dsp {

struct SpeechLevel {
  double power = 0;     // Mean square while active, with full scale at 1. Zero for silence.
  double activity = 0;  // Share of the time that is active.
  float offset = 0;     // The DC offset, which counts toward neither.

  double dbov() const;
};

SpeechLevel speech_level(std::span<const float> signal, int rate_hz);

// Writes the signal without its offset and with an active power of one. Silence stays silent.
void normalise(std::span<const float> signal, const SpeechLevel& level, float* output);

}  // namespace voxgauge::dsp
