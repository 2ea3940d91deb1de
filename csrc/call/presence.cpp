#include "call/presence.h"

namespace voxgauge::call {
namespace {

// Less speech than this is a cough or a trace of echo. Keyed digits or music also prove a path.
constexpr int kHeardSteps = kStepsPerS / 2, kSignalledSteps = kStepsPerS;
// A long call has time for several coughs.
constexpr int kOtherPerStray = 80, kSurelyHeardSteps = 3 * kStepsPerS;
constexpr int kStepsToShowTurns = 8 * kStepsPerS;
constexpr double kHeedless = 0.4;
// A menu can talk for a long time before the caller does, so a live call waits for more.
constexpr int kOneWayAtEndSteps = 2 * kStepsPerS, kOneWayLiveSteps = 20 * kStepsPerS;

// A party who hangs up first leaves the other a few seconds to say goodbye.
constexpr int kLostAfterMs = 6000, kGoodbyeMs = 2000;
constexpr int kGoesOnSteps = kStepsPerS;
// A line that stayed live for this long with nobody speaking has a noise of its own.
constexpr int kListeningMs = 1500;
// On a line that suppresses its pauses, only the lack of any answer shows that it is lost.
constexpr int kInvitingPauseSteps = 3 * kStepsPerS / 2, kLeastUnanswered = 3;
constexpr int kUnansweredSteps = 6 * kStepsPerS, kMonologueSteps = 15 * kStepsPerS;
// A line that is back sooner had an outage, which is dead air.
constexpr int kLostForGoodMs = 15000;

}  // namespace

// A quiet talker waits for its turn, but the voices in a room go on whoever is speaking.
bool OneWayFinder::is_faint_speech_heedless() const {
  if (std::min(other_spoken_, steps_ - other_spoken_) < kStepsToShowTurns) return false;
  const double over = double(faint_over_other_) / other_spoken_;
  const double between = double(faint_ - faint_over_other_) / (steps_ - other_spoken_);
  return over > kHeedless * between && between > kHeedless * over;
}

bool OneWayFinder::is_heard() const {
  const std::int64_t needed =
      std::clamp<std::int64_t>(other_spoken_ / kOtherPerStray, kHeardSteps, kSurelyHeardSteps);
  if (spoken_ >= needed || signalled_ >= std::max<std::int64_t>(needed, kSignalledSteps))
    return true;
  return spoken_ + faint_ >= needed && !is_faint_speech_heedless();
}

void OneWayFinder::advance(std::int64_t step, Role role, bool is_faint, Role other,
                           const Outlet& outlet) {
  steps_ = step + 1;
  if (role == Role::kSpeech) {
    ++(is_faint ? faint_ : spoken_);
    faint_over_other_ += is_faint && other == Role::kSpeech;
  }
  other_spoken_ += other == Role::kSpeech;
  // Ringback comes before anyone speaks, and not from the party.
  const bool is_signal = role == Role::kTone || role == Role::kMusic;
  signalled_ += is_signal && !is_faint && other_spoken_ >= kOneWayAtEndSteps;
  if (is_heard()) return finding_.withdraw(outlet);
  finding_.cover(0, (step + 1) * kStepMs);
  if (other_spoken_ >= kOneWayLiveSteps) finding_.announce(outlet);
}

bool OneWayFinder::finish(const Outlet& outlet) {
  const bool is_one_way = finding_.is_open() && other_spoken_ >= kOneWayAtEndSteps;
  if (is_one_way) finding_.announce(outlet);
  is_one_way ? finding_.end(outlet) : finding_.withdraw(outlet);
  return is_one_way;
}

void LostLegFinder::advance(const Recent& recent, DropoutJudge& dropouts, bool has_spoken,
                            Other other, const Outlet& outlet) {
  const std::optional<Silence>& gap = dropouts.gaps().open();
  if (!gap || !gap->is_dead || !has_spoken) return end_silence(dropouts, outlet);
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
  if (was_live || dropouts.is_open_gap_a_fault() || is_past_answering()) {
    dropouts.blame_open_gap();
    finding_.announce(outlet);
  }
}

bool LostLegFinder::is_past_answering() const {
  if (unanswered_ >= kLeastUnanswered &&
      other_spoken_ >= std::max<std::int64_t>(kUnansweredSteps, longest_turn_))
    return true;
  // A greeting that is followed by a long message is an answering machine.
  return turns_ > 0 && other_spoken_ >= std::max<std::int64_t>(kMonologueSteps, 2 * longest_turn_);
}

void LostLegFinder::end_silence(const DropoutJudge& dropouts, const Outlet& outlet) {
  if (!finding_.is_open()) return;
  const bool was_lost = finding_.is_announced() && !dropouts.suppression().is_used(1) &&
                        finding_.end_ms() - finding_.start_ms() >= kLostForGoodMs;
  was_lost ? finding_.end(outlet) : finding_.withdraw(outlet);
  turns_ += other_spoken_ > 0, longest_turn_ = std::max(longest_turn_, other_spoken_);
  other_spoken_ = other_pause_ = unanswered_ = 0;
}

void LostLegFinder::finish(const Outlet& outlet) {
  finding_.is_announced() ? finding_.end(outlet) : finding_.withdraw(outlet);
}

}  // namespace voxgauge::call
