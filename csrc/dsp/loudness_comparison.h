// Full-reference comparison of two signals in the loudness domain: the perceptual model that P.563
// applies to its pseudo-reference, and that training applies to the true one.
#pragma once

#include <cstdint>
#include <span>

#include "base/scratch.h"

namespace voxgauge::dsp {

// Exponents of the Lp means over bands, over 320 ms intervals, and over the whole signal.
struct Norms {
  float bands, interval, whole;
};

// The defaults suit a true reference.
struct ComparisonSettings {
  float equalisation_db = 10;  // Long-term colouring forgiven in each band.
  float gain_range_db = 7;     // Slow changes of gain forgiven.
  float dead_zone = 0.25f;     // Share of the smaller loudness that is masked.
  float pause_weight = 0.3f;   // Of a frame in which the reference is silent.
  // The asymmetric disturbance is weighted by (degraded / reference power) ^ asymmetry_exponent,
  // zeroed below asymmetry_floor and limited to asymmetry_cap.
  float asymmetry_exponent = 1.2f, asymmetry_floor = 3, asymmetry_cap = 12;
  Norms symmetric_norms{2, 6, 2}, asymmetric_norms{1, 6, 2};
};

struct Disturbance {
  Scratch<float> frames;  // In sones, for 32 ms frames centred on each 16 ms hop.
  float pooled = 0;
};

struct Comparison {
  Disturbance symmetric, asymmetric;
};

// Both signals are at `rate_hz`, 8000 or 16000, and at any level. They are aligned, or else `lags`
// says, for each hop of `degraded`, how many samples later its content lies in `reference`.
Comparison compare_loudness(std::span<const float> reference, std::span<const float> degraded,
                            int rate_hz, std::span<const std::int32_t> lags = {},
                            const ComparisonSettings& settings = {});

}  // namespace voxgauge::dsp
