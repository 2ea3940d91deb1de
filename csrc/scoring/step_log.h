// What is remembered of one party's judged steps: enough for a window, or for the latest 8 s.
#pragma once

#include "inspection/bandwidth.h"
#include "inspection/noise.h"

namespace voxgauge {

// The sums over a span of steps that its score needs.
struct SpanSums {
  StepSums evidence;
  HighBand high_band{};  // Over the speech.

  void add(const Step& step, const call::Judgement& judgement);
  SpanSums& operator+=(const SpanSums& other);
};

class StepLog {
 public:
  static constexpr int kSteps = 320, kLatestSteps = 8000 / kStepMs;

  // How many steps it has been given.
  std::int64_t end() const { return end_; }
  void add(const Step& step, const call::Judgement& judgement);
  // All that passed for speech was not this party's.
  void disown_speech();

  // These are of the latest kSteps. Those outside the call are silent.
  Scratch<call::Role> roles(std::int64_t first, std::int64_t end) const;
  inspection::Powers powers(std::int64_t first, std::int64_t end) const;

  // The latest span begins with a group of steps, so it is up to 0.4 s short of 8 s.
  std::int64_t latest_start() const;
  SpanSums latest_sums() const;

 private:
  static constexpr int kGroupSteps = 10, kGroups = kLatestSteps / kGroupSteps;

  struct Record {
    float power = 0;
    call::Judgement judgement;
  };

  Record at(std::int64_t step) const;

  std::int64_t end_ = 0;
  std::array<Record, kSteps> records_{};
  std::array<SpanSums, kGroups> groups_{};
};

}  // namespace voxgauge
