// Falk's speech-to-reverberation modulation energy ratio: slow modulations, which speech makes,
// over fast ones, which rooms and noise make.
#pragma once

#include <span>

namespace voxgauge::dsp {

// The rate is 8000 or 16000 Hz. The normalised form, of Santos, Senoussaoui and Falk, looks at 4 to
// 30 Hz and a 30 dB range, and depends less on the talker. NaN for silence or under 256 ms.
double srmr(std::span<const float> signal, int rate_hz, bool normalised);

}  // namespace voxgauge::dsp
