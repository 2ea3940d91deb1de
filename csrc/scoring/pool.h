// Pools windows into a recording's score, in fixed memory.
//
// The MOS, its deviation, parameters and classes are means over the rated windows, weighted by
// their speech time. Errors on one talker and one line are far from independent, so more windows do
// not narrow the interval. The level is that of the windows which set the status, weighted by their
// active time.
#pragma once

#include "scoring/score.h"

namespace voxgauge {

class Pool {
 public:
  explicit Pool(int rate_hz) : rate_hz_(rate_hz) {}

  void add(const Score& window);
  Score result() const;

 private:
  struct Sums {
    double speech_s = 0, mos = 0, deviation = 0, active_samples = 0, energy = 0;
    std::array<double, std::tuple_size_v<decltype(Rating::parameters)>> parameters{};
    std::array<double, std::tuple_size_v<decltype(Rating::classes)>> classes{};
  };

  int rate_hz_;
  std::int64_t end_ = 0;
  Status status_ = Status::kNoSpeech;
  Sums sums_;
};

}  // namespace voxgauge
