// Log spectra of levelled steps, as the networks take them. Audio at 8 kHz gives what it would if
// it were resampled to 16 kHz, for half the work.
#pragma once

#include "model/model_file.h"
#include "net/feature_map.h"

namespace voxgauge::steps {

// A 32 ms window resolves harmonics, in bins of 31.25 Hz. Two optional windows of 8 ms in each
// frame show the edges of gaps and clicks, in bins of 125 Hz. With them, a column of the output has
// two bands of the long window, then one band of each brief one. Without them it has one band.
// A value is ln(1 + power / floor), so silence is zero.
class LogSpectra {
 public:
  // Reads `front_end.band_edges`, `.floor` and, if it is there, `.brief_band_edges`.
  LogSpectra(const ModelFile& file, int frames_per_step);

  net::Shape shape() const { return shape_; }
  float floor() const { return floor_; }

  // `signal` is at 8 or 16 kHz, and has one step more at each end.
  net::FeatureMap<simd::Fixed> operator()(const float* signal, int rate_hz, int steps,
                                          net::Border border) const;

 private:
  struct View {
    int start;
    std::vector<float> window, gains;
    std::vector<int> edges;
  };
  struct Plan {
    std::vector<View> views;
    std::vector<int> order;
  };

  Plan plan_for(int rate_hz, std::span<const int> edges, std::span<const int> brief_edges) const;

  int frames_per_step_;
  float floor_;
  net::Shape shape_;
  Plan narrow_, wide_;
};

}  // namespace voxgauge::steps
