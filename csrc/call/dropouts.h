// Tells mutes and dead air from the gaps that are no fault: suppressed pauses, and padding.
#pragma once

#include "call/episode.h"
#include "call/gaps.h"
#include "call/suppression.h"

namespace voxgauge::call {

class DropoutJudge {
 public:
  // Works through the step being judged. `level` is the power of the party's speech, and
  // `in_talk` says whether the party is speaking about now.
  void advance(const Recent& recent, float level, bool in_talk, const Outlet& outlet);
  // Says that the open gap is a fault, since the call has gone on without this party.
  void blame_open_gap() { is_blamed_ = true; }
  void finish(const Outlet& outlet);

  const GapFinder& gaps() const { return gaps_; }
  const Suppression& suppression() const { return suppression_; }
  // Whether the open gap is known to be a fault, or known to be none.
  bool is_open_gap_a_fault() const;
  bool is_open_gap_suppressed() const { return told_ == Gap::kSuppressed; }

 private:
  // A long gap that opened in a pause. It is an outage unless the line proves to suppress pauses.
  struct Doubt {
    Silence silence;
    std::int64_t pauses;  // How many the line had had by then.
  };
  static constexpr int kMostDoubts = 4;

  void judge(const Silence& silence, const Outlet& outlet);
  bool is_cut(const Silence& silence) const;
  bool shut_too_soon(const Silence& silence) const;
  void settle_oldest_doubt(const Outlet& outlet);

  GapFinder gaps_;
  Suppression suppression_;
  Episode dead_air_{Notice::kDeadAir};
  // Of the open gap.
  Gap told_ = Gap::kNone;
  bool opened_in_talk_ = false, is_blamed_ = false;
  std::int64_t plain_cuts_ = 0;
  bool began_in_silence_ = false;
  std::array<Doubt, kMostDoubts> doubts_{};
  int doubt_count_ = 0;
};

}  // namespace voxgauge::call
