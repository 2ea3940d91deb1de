// Compiled once per instruction set, with VOXGAUGE_INSTRUCTION_SET naming the set.
// Nothing here may run before dispatch: no global has a constructor.
#include "simd/kernels.h"

#include "simd/band_powers.h"
#include "simd/convolution.h"
#include "simd/correlation.h"
#include "simd/elementwise.h"
#include "simd/excitation.h"
#include "simd/frame_statistics.h"
#include "simd/levelling.h"
#include "simd/log_spectra.h"
#include "simd/markov.h"
#include "simd/modulation.h"
#include "simd/polyphase.h"

#define VOXGAUGE_QUOTE(text) #text
#define VOXGAUGE_NAME(macro) VOXGAUGE_QUOTE(macro)

namespace voxgauge::simd {

extern constinit const Kernels VOXGAUGE_INSTRUCTION_SET = {
    .name = VOXGAUGE_NAME(VOXGAUGE_INSTRUCTION_SET),
    .moments = moments,
    .rescale = rescale,
    .block_magnitudes = block_magnitudes,
    .block_extremes = block_extremes,
    .spread = spread,
    .ramp = ramp,
    .decimate = decimate,
    .raise = raise,
    .logarithm = logarithm,
    .tanh = tanh,
    .exponential = exponential,
    .argmax = argmax,
    .slide = slide,
    .autocorrelations = autocorrelations,
    .best_matches = best_matches,
    .frame_statistics = frame_statistics,
    .modulation = modulation,
    .polyphase = polyphase,
    .band_powers = band_powers,
    .log_spectra = log_spectra,
    .excitation = excitation,
    .convolve = convolve<float, float>,
    .convolve_fixed = convolve<Fixed, Fixed>,
    .convolve_from_fixed = convolve<Fixed, float>,
    .to_fixed = to_fixed,
    .smooth = smooth,
    .mix = mix,
    .propagate = propagate,
};

}  // namespace voxgauge::simd
