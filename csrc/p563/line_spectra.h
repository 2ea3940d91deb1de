// Order-10 linear prediction every 5 ms, and its line spectral frequencies.
#pragma once

#include <array>
#include <span>

#include "base/scratch.h"

namespace voxgauge::p563 {

inline constexpr int kOrder = 10, kLpcHop = 40;

using ErrorFilter = std::array<float, kOrder + 1>;
using LineSpectrum = std::array<float, kOrder>;  // Rising, in radians.

// One for each hop of the signal, counting a last, partial one.
Scratch<ErrorFilter> error_filters(std::span<const float> signal);

Scratch<LineSpectrum> line_spectra(std::span<const ErrorFilter> filters);
ErrorFilter error_filter_of(std::span<const float> line_spectrum);

}  // namespace voxgauge::p563
