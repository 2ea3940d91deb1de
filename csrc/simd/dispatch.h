// Chooses the kernels for this processor.
#pragma once

#include <string>
#include <vector>

#include "simd/kernels.h"

namespace voxgauge::simd {

// The instruction sets that this build and this processor share, slowest first.
std::vector<std::string> instruction_sets();

// The fastest set, or the one that the VOXGAUGE_SIMD environment variable names.
// The choice is made once per process.
const Kernels& kernels();

}  // namespace voxgauge::simd
