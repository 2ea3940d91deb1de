// Pools windows into a recording's score, in fixed memory.
//
// The MOS, and all else that is measured on speech, is the mean over the rated windows, weighted by
// their speech time. Errors on one talker and one line are far from independent, so more windows do
// not narrow the interval. The level is that of the windows which set the status, weighted by their
// active time.
#pragma once

#include "scoring/score.h"

namespace voxgauge {

class Pool {
 public:
  void add(const Score& window);
  // Without its estimate, which the model makes.
  Score result() const;

 private:
  struct Sums {
    double speech_s = 0, mos = 0, deviation = 0, active_s = 0, energy = 0;
    double speech_power = 0, noise_power = 0, bandwidth_hz = 0, clipped_s = 0, srmr = 0;
    std::array<double, std::tuple_size_v<decltype(Assessment::parameters)>> parameters{};
    std::array<double, std::tuple_size_v<decltype(Assessment::classes)>> classes{};
    std::array<double, kCauseNames.size()> costs{};
  };

  double end_s_ = 0;
  Status status_ = Status::kNoSpeech;
  Sums sums_;
  Score::Stretch worst_{.mos = INFINITY};
  bool worst_is_brief_ = true;
};

}  // namespace voxgauge
