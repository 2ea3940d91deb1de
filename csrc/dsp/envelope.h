// Level against time. Frame t covers `span` whole blocks from block t on.
#pragma once

#include <span>

#include "base/scratch.h"
#include "simd/kernels.h"

namespace voxgauge::dsp {

// The mean square of each frame.
Scratch<float> frame_powers(std::span<const float> signal, int block, int span = 1);
// The mean magnitude of each frame.
Scratch<float> frame_magnitudes(std::span<const float> signal, int block, int span = 1);

using simd::Extremes;
// Of each whole block, whose size is a multiple of 16.
Scratch<Extremes> block_extremes(std::span<const float> signal, int block);

// Replaces each power p with 10 log10(p + floor).
void to_decibels(std::span<float> powers, float floor);

}  // namespace voxgauge::dsp
