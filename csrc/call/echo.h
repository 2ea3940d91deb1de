// Finds the other party's voice on a party's channel, and measures its delay and loss.
//
// It correlates the rises and falls of the two envelopes. Those survive a codec in the echo's path,
// which the waveform does not, and they cost a small part of what an echo canceller would.
#pragma once

#include "call/episode.h"
#include "call/recent.h"

namespace voxgauge::call {

// How fast a party's level is changing, for each frame of the last second.
class Onsets {
 public:
  static constexpr int kFrameMs = 4, kFramesPerStep = kStepMs / kFrameMs, kLags = 256;

  void hear(const Recent& recent);

  // kFramesPerStep values, for the step that ended `lag` frames before the newest did.
  const float* step(int lag = 0) const { return &changes_[end_ - kFramesPerStep - lag]; }

 private:
  static constexpr int kSpan = 3;  // A change is over this many frames.
  static constexpr int kKept = kLags + kFramesPerStep;

  std::array<float, kSpan + kFramesPerStep> logs_{};
  std::array<float, 2 * kKept> changes_{};
  int end_ = kKept;
};

class EchoFinder {
 public:
  struct Channel {
    const Recent& recent;
    const Onsets& onsets;
    const Marks& speech;
    float floor;
  };

  // Takes the newest step of the channel that may carry the echo, and of its source.
  void hear(const Channel& carrier, const Channel& source, const Outlet& outlet);
  void finish(const Outlet& outlet);

  // The steps in which echo can be heard, and those that hold nothing else.
  const Marks& audible() const { return audible_; }
  const Marks& alone() const { return alone_; }
  bool is_measured() const { return is_confirmed_ && has_path(); }
  EchoPath path() const;

 private:
  static constexpr int kMostLossDb = 64;

  void follow_path(const Channel& carrier, const Channel& source, const Outlet& outlet);
  void correlate(const Channel& carrier, const Channel& source);
  void choose_lag(const Channel& carrier, const Channel& source);
  void match(const Channel& carrier, const Channel& source);
  void measure_loss(const Channel& carrier, const Channel& source, std::int64_t step);
  void mark(const Channel& carrier, const Channel& source, int offset);
  void report(const Outlet& outlet, int least_measures);
  bool has_path() const;
  void measure_delay(int best, bool is_new);

  std::array<float, Onsets::kLags> correlation_{};  // The longest lag comes first.
  std::int64_t correlated_steps_ = 0;
  int lag_ = -1;  // In frames.
  float delay_ms_ = 0;
  int delay_measures_ = 0;
  bool is_present_ = false, is_confirmed_ = false;
  float product_ = 0, carrier_energy_ = 0, source_energy_ = 0;  // Of the last moments, at `lag_`.

  std::array<std::uint16_t, kMostLossDb> losses_{};  // How often each decibel was measured.
  int measures_ = 0;
  float loss_db_ = 0, gain_ = 0, source_peak_ = 0, tail_ = 0;
  Marks audible_, alone_;
  Episode finding_{Notice::kTalkerEcho};
};

}  // namespace voxgauge::call
