// The samples of a window that are measured and rated, and the role of each of their steps.
#pragma once

#include "scoring/intake.h"
#include "scoring/window_analyser.h"
#include "scoring/window_plan.h"

namespace voxgauge {

// Where the sound of the plan's open window ends, if digital silence follows it up to `place`.
std::optional<std::int64_t> sound_end(const Intake& intake, const WindowPlan& plan,
                                      std::int64_t place);

class WindowSound {
 public:
  // Of the plan's open window, taken to end at `end`. The clip ends too, if `clip_end` says where.
  // From step `judged` on, all is taken to be the talker's.
  WindowSound(const Intake& intake, const WindowPlan& plan, const StepLog& log, std::int64_t end,
              std::optional<std::int64_t> clip_end, std::int64_t judged);

  // It points into this object.
  WindowInput input(const SpanSums& sums) const;

 private:
  int rate_hz_;
  std::int64_t start_, end_, audio_start_, sound_size_;
  AudioRing::View audio_;
  Scratch<call::Role> roles_;
  inspection::Powers powers_;
};

}  // namespace voxgauge
