// The network that tells speech from tones, music and the rest, for every method. Its twin for
// training is voxgauge/training/screen/network.py.
#pragma once

#include "net/running_stack.h"
#include "steps/delay.h"
#include "steps/leveller.h"
#include "steps/log_spectra.h"

namespace voxgauge::steps {

class Screen {
 public:
  static constexpr int kFramesPerStep = 2;
  using History = net::RunningStack::History;

  explicit Screen(const ModelFile& file);
  static const Screen& built_in();

  // What it says of a step comes out this many steps later.
  int delay_steps() const { return delay_steps_; }
  // That of a stream which has been silent so far.
  const History& silent_history() const { return silent_history_; }

  // Writes the odds of one step for each in `audio`.
  void operator()(const Levelled& audio, History& history, std::span<Step> steps) const;

 private:
  LogSpectra spectra_;
  net::RunningStack layers_;
  int delay_steps_;
  std::array<int, 5> places_;  // Of the outputs that a step takes.
  History silent_history_;
};

}  // namespace voxgauge::steps
