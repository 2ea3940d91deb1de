// Finds a party who is missing from a call that goes on: never heard, or heard and then lost.
#pragma once

#include "call/dropouts.h"

namespace voxgauge::call {

class OneWayFinder {
 public:
  // `is_faint` says whether the party's sound is far under the other's speech.
  void advance(std::int64_t step, Role role, bool is_faint, Role other, const Outlet& outlet);
  // What had been heard of this party, or of the other, was not its talker.
  void forget_party() { spoken_ = faint_ = faint_over_other_ = 0; }
  void forget_other() { other_spoken_ = 0; }
  // Returns whether the call was one-way.
  bool finish(const Outlet& outlet);

 private:
  bool is_heard() const;

  bool is_faint_speech_heedless() const;

  // Counts of steps. The party's speech is either spoken aloud, or faint.
  std::int64_t steps_ = 0, spoken_ = 0, faint_ = 0, faint_over_other_ = 0;
  std::int64_t signalled_ = 0, other_spoken_ = 0;
  Episode finding_{Notice::kOneWay};
};

class LostLegFinder {
 public:
  struct Other {
    Role role;
    bool is_silent_in_pauses;
  };

  // `has_spoken` says whether this party has been heard at all.
  void advance(const Recent& recent, DropoutJudge& dropouts, bool has_spoken, Other other,
               const Outlet& outlet);
  void finish(const Outlet& outlet);

 private:
  void end_silence(const DropoutJudge& dropouts, const Outlet& outlet);
  bool is_past_answering() const;

  Episode finding_{Notice::kLegLost};
  // What the other party has done since this line went silent.
  std::int64_t other_spoken_ = 0, other_pause_ = 0, unanswered_ = 0;
  // The most that it said in an earlier silence, and the number of those in which it took a turn.
  std::int64_t longest_turn_ = 0, turns_ = 0;
};

}  // namespace voxgauge::call
