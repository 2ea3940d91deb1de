// Finds a talker whose level falls far and stays there. A voice in the background is as faint, but
// the talker soon comes back over it, and the line's noise does not fall with it.
#pragma once

#include "call/episode.h"
#include "call/levels.h"

namespace voxgauge::call {

class LevelDropFinder {
 public:
  // Takes each step of sure speech that is neither echo nor spoken over the other party. It moves
  // the talker to the new level, and back, so that faint speech is rated.
  void hear(float power, float floor, std::int64_t step, Talker& talker, const Outlet& outlet);
  void finish(std::int64_t end_ms, const Outlet& outlet);

 private:
  void add_faint_second(Talker& talker, const Outlet& outlet);
  void end_run(Talker& talker, const Outlet& outlet);
  float fall_db() const { return fall_sum_db_ / faint_s_; }
  bool has_floor_fallen() const;
  bool was_heard_before() const;
  void note_background(float fall_db);

  SpokenSecond second_;
  Talker before_;  // As it was when the faint speech began.
  int faint_s_ = 0, loud_steps_ = 0;
  float fall_sum_db_ = 0, floor_ = 0;
  // Long speech hides the true floor, so a fall is judged against the quietest that there has been.
  float quietest_floor_ = INFINITY, floor_before_ = 0;
  float background_fall_db_ = INFINITY;  // Of the loudest crowd or bystander so far.
  Episode finding_{Notice::kLevelDrop};
};

}  // namespace voxgauge::call
