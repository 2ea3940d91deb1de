// The modulation spectrum that ANIQUE+ and SRMR share: 23 gammatone envelopes, each through eight
// band-passes of Q = 2, summed over 256 ms Hamming frames every 64 ms.
#pragma once

#include <array>
#include <span>

#include "base/scratch.h"
#include "simd/kernels.h"

namespace voxgauge::dsp {

class ModulationSpectrum {
 public:
  static constexpr int kBands = simd::ModulationBank::kBands;
  static constexpr int kFilters = simd::ModulationBank::kFilters;

  struct Frame {
    simd::ModulationFrame values;
    // Mean squares of the envelope: in a modulation band, and at 0 Hz.
    float energy(int band, int filter) const { return values[filter][band]; }
    float steady(int band) const { return values[kFilters][band]; }
  };

  // Bands are evenly spaced in ERB rate from 125 Hz, and filters in log frequency from 4 Hz, up to
  // the given centres. The rate is a multiple of 2000 Hz.
  ModulationSpectrum(int rate_hz, double top_band_hz, double top_filter_hz);

  const std::array<double, kBands>& bands_hz() const { return bands_hz_; }
  const std::array<double, kFilters>& filters_hz() const { return filters_hz_; }

  // Whole frames only: frame t starts at 64t ms.
  Scratch<Frame> operator()(std::span<const float> signal) const;

 private:
  std::array<double, kBands> bands_hz_;
  std::array<double, kFilters> filters_hz_;
  simd::ModulationBank bank_{};
};

// Glasberg and Moore's equivalent rectangular bandwidth is proportional to frequency plus this.
inline constexpr double kErbCornerHz = 228.83;
inline double erb_hz(double centre_hz) { return (centre_hz + kErbCornerHz) / 9.26449; }

// A band-pass of Q = 2 starts at about this share of its centre.
inline constexpr double kLowerEdge = 0.75;

}  // namespace voxgauge::dsp
