// Linear prediction by the autocorrelation method, and the lossless tube that it implies.
#pragma once

#include <cstdint>
#include <span>

#include "base/scratch.h"

namespace voxgauge::dsp {

inline constexpr int kMaxOrder = 64;

// Lags 0 .. lags - 1 of windowed frames that start at the given samples: [frame][lag]. The window's
// length is a multiple of 16 up to 512, and at least `lags`.
Scratch<float> autocorrelations(std::span<const float> signal, std::span<const std::int32_t> starts,
                                std::span<const float> window, int lags);

// For 40 ms at 8 kHz from each start, the highest correlation at any pitch from 80 to 400 Hz.
Scratch<float> voicing(std::span<const float> signal, std::span<const std::int32_t> starts);

// Schur's recursion, signed so that the first coefficient is r[1] / r[0]. `r` has one more element
// than `reflection`, which has at most kMaxOrder. Silence gives zeros.
void reflection_coefficients(std::span<const float> r, std::span<double> reflection);

// The same from one frame that has been windowed.
void frame_reflection_coefficients(std::span<const float> frame, std::span<double> reflection);

// The prediction-error filter 1, a1, a2, ..., which is one longer than `reflection`.
void error_filter(std::span<const double> reflection, std::span<double> filter);

// Cross-sections from the glottis to the lips, relative to a section of one behind the glottis.
void tube_areas(std::span<const double> reflection, std::span<double> areas);

}  // namespace voxgauge::dsp
