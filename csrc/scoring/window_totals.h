// Pools a party's windows into one score, in fixed memory.
//
// The assessment is the mean over the rated windows, weighted by their speech time. Errors on one
// talker and one line are far from independent, so more windows do not narrow the interval. Each
// measure pools as the catalogue says, over the windows that set the status.
#pragma once

#include "scoring/score.h"

namespace voxgauge {

class WindowTotals {
 public:
  void add(const Score& window);
  // Without its estimate, which the model makes, and without the measures that have own meters.
  Score result() const;

 private:
  struct Sums {
    double speech_s = 0, mos = 0, deviation = 0, sig = 0, bak = 0;
    std::array<double, std::tuple_size_v<decltype(Assessment::parameters)>> parameters{};
    std::array<double, std::tuple_size_v<decltype(Assessment::classes)>> classes{};
    std::array<double, std::tuple_size_v<decltype(Assessment::costs)>> costs{};
    std::array<double, kMeasures.size()> measures{}, measure_weights{};
  };

  void add_measures(const Score& window);

  double end_s_ = 0;
  Status status_ = Status::kNoSpeech;
  Sums sums_;
  Score::Stretch worst_{.mos = INFINITY};
  bool worst_is_brief_ = true;
};

}  // namespace voxgauge
