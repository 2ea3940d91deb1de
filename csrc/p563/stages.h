// The stages of the analysis, one to a file. Each fills in its own parameters.
#pragma once

#include "p563/parameters.h"
#include "p563/pitch.h"

namespace voxgauge::p563 {

void measure_speech_statistics(const Signals&, Parameters&);
void measure_vocal_tract(const Signals&, const Pitch&, Parameters&);
void measure_periodicity(const Signals&, Parameters&);
// `gain_db` leads from Signals::flat back to the recording's own level.
void measure_static_noise(const Signals&, const Pitch&, double gain_db, Parameters&);
void measure_local_noise(const Signals&, Parameters&);
void measure_multiplicative_noise(const Signals&, Parameters&);
void measure_interruptions(const Signals&, Parameters&);

}  // namespace voxgauge::p563
