// Linear-phase filters for the telephone band, at 8 kHz. They delay nothing.
#pragma once

#include <span>
#include <vector>

#include "base/scratch.h"
#include "dsp/audio.h"

namespace voxgauge::dsp {

class Filter {
 public:
  struct Point {
    double hz, db;
  };

  // The gain is interpolated in decibels between points, and held beyond them. `taps` is odd.
  Filter(std::span<const Point> response, int taps);
  static Filter band_pass(double low_hz, double high_hz, int taps);
  // The modified IRS receiving response of ITU-T P.830, +12.6 dB at 1 kHz, cut off above `top_hz`.
  static Filter irs_receive(double top_hz);

  Scratch<float> operator()(std::span<const float> signal) const;

 private:
  std::vector<float> taps_;
};

}  // namespace voxgauge::dsp
