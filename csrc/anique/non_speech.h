// ANIQUE+'s non-speech module: bursts in which the level leaps more often than speech makes it, as
// when a decoder is fed corrupt frames.
#pragma once

#include "anique/transitions.h"

namespace voxgauge::anique {

// The log power of the window's bursts, accumulated over time: dB above audibility, times seconds.
double burst_power(const PowerTrack& track);

}  // namespace voxgauge::anique
