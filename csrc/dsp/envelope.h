// Level against time. Frame t covers `span` whole blocks from block t on.
#pragma once

#include <span>
#include <vector>

namespace voxgauge::dsp {

// The mean square of each frame.
std::vector<float> frame_powers(std::span<const float> signal, int block, int span = 1);
// The mean magnitude of each frame.
std::vector<float> frame_magnitudes(std::span<const float> signal, int block, int span = 1);

// Replaces each power p with 10 log10(p + floor).
void to_decibels(std::span<float> powers, float floor);

}  // namespace voxgauge::dsp
