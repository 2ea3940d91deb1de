#include "call/presence.h"

namespace voxgauge::call {
namespace {

// Less speech than this is a cough or a trace of echo. Keyed digits or music also prove a path.
constexpr int kHeardSteps = kStepsPerS / 2, kSignalledSteps = kStepsPerS;
// A menu can talk for a long time before the caller does, so a live call waits for more.
constexpr int kOneWayAtEndSteps = 2 * kStepsPerS, kOneWayLiveSteps = 20 * kStepsPerS;

// A party who hangs up first leaves the other a few seconds to say goodbye.
constexpr int kLostAfterMs = 6000, kGoodbyeMs = 2000;
constexpr int kGoesOnSteps = kStepsPerS;
// A line that stayed live for this long with nobody speaking has a noise of its own.
constexpr int kListeningMs = 1500;
// On a line that suppresses its pauses, only the lack of any answer shows that it is lost.
constexpr int kInvitingPauseSteps = 3 * kStepsPerS / 2, kLeastUnanswered = 3;
constexpr int kUnansweredSteps = 6 * kStepsPerS;

}  // namespace

bool OneWayFinder::is_heard() const {
  return spoken_ >= kHeardSteps || signalled_ >= kSignalledSteps;
}

void OneWayFinder::advance(std::int64_t step, Role role, bool is_near, Role other,
                           const Outlet& outlet) {
  spoken_ += role == Role::kSpeech;
  other_spoken_ += other == Role::kSpeech;
  // Ringback comes before anyone speaks, and not from the party.
  const bool is_signal = role == Role::kTone || role == Role::kMusic;
  signalled_ += is_signal && is_near && other != role && other_spoken_ >= kOneWayAtEndSteps;
  if (is_heard()) return finding_.withdraw(outlet);
  finding_.cover(0, (step + 1) * kStepMs);
  if (other_spoken_ >= kOneWayLiveSteps) finding_.announce(outlet);
}

void OneWayFinder::finish(const Outlet& outlet) {
  if (other_spoken_ < kOneWayAtEndSteps) return finding_.withdraw(outlet);
  finding_.announce(outlet);
  finding_.end(outlet);
}

void LostLegFinder::advance(const Recent& recent, DropoutJudge& dropouts, bool has_spoken,
                            Other other, const Outlet& outlet) {
  const std::optional<Silence>& gap = dropouts.gaps().open();
  if (!gap || !gap->is_dead || !has_spoken) {
    finding_.is_announced() ? finding_.end(outlet) : finding_.withdraw(outlet);
    other_spoken_ = other_pause_ = unanswered_ = 0;
    return;
  }
  finding_.cover(gap->start * kBlockMs, (recent.now() + 1) * kStepMs);
  if (other.role == Role::kSpeech) {
    other_spoken_ += gap->length_ms() > kGoodbyeMs;
    unanswered_ += other_pause_ >= kInvitingPauseSteps;
    other_pause_ = 0;
  } else {
    other_pause_ = other.role == Role::kMusic || other.role == Role::kTone ? 0 : other_pause_ + 1;
  }
  if (gap->length_ms() < kLostAfterMs || other_spoken_ < kGoesOnSteps) return;

  // Where the other line is silent between its turns, this one may well be so too.
  const Suppression& suppression = dropouts.suppression();
  const std::int64_t live_ms =
      std::max(suppression.longest_live_ms(), dropouts.gaps().live_pause_ms(recent));
  const bool was_live =
      !suppression.is_used() && !dropouts.is_open_gap_suppressed() &&
      live_ms >= (other.is_silent_in_pauses ? kListeningMs : Suppression::kUsualHangoverMs);
  if (was_live || dropouts.is_open_gap_a_fault()) {
    dropouts.blame_open_gap();
    finding_.announce(outlet);
  }
}

void LostLegFinder::finish(const Outlet& outlet) {
  if (unanswered_ >= kLeastUnanswered && other_spoken_ >= kUnansweredSteps)
    finding_.announce(outlet);
  finding_.is_announced() ? finding_.end(outlet) : finding_.withdraw(outlet);
}

}  // namespace voxgauge::call
