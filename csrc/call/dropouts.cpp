#include "call/dropouts.h"

namespace voxgauge::call {
namespace {

// A longer gap is dead air. One that opens well into a pause must be longer still to be told.
constexpr int kLongestMuteMs = 1000, kLongestPauseMs = 2000, kBriefPauseMs = 400;
// A gap that keeps some background must be longer than any closure's sheerest part.
constexpr int kShortestShallowMs = 32;
// No voice detector shuts sooner after speech, and sentences are not joined by less silence.
constexpr int kShortestHangoverMs = 50, kShortestJoinMs = 300;
constexpr int kLongestLostPacketsMs = 100;
// By how much two pauses must differ for their lengths to be told apart.
constexpr int kPauseSlackMs = 100;
// A doubt waits for so many more pauses, or for so long.
constexpr int kPausesToSettle = 4, kLongestDoubtMs = 20000;
constexpr int kCutsToExpectMore = 2;
constexpr float kOverShutting = 2;
constexpr int kLivePausesToBeSure = 4;

// A voice detector that opens again at once has heard something.
bool may_be_suppressed(const Silence& silence) {
  if (!silence.is_dead || silence.length_ms() >= kShortestJoinMs) return silence.is_dead;
  return silence.is_flat && silence.speech_follows && silence.lead_ms() >= kShortestHangoverMs;
}

void tell(const Silence& silence, Episode& episode, const Outlet& outlet) {
  episode.cover(silence.start * kBlockMs, silence.end * kBlockMs);
  episode.end(outlet);
}

}  // namespace

void DropoutJudge::advance(const Recent& recent, float level, bool in_talk, const Outlet& outlet) {
  struct Relay final : GapFinder::Listener {
    Relay(DropoutJudge& judge, const Outlet& outlet) : judge(judge), outlet(outlet) {}
    void on_silence(const Silence& silence) override { judge.judge(silence, outlet); }
    void on_live_pause(std::int64_t ms) override { judge.suppression_.add_live_pause(ms); }
    DropoutJudge& judge;
    const Outlet& outlet;
  } relay(*this, outlet);

  if (!gaps_.open()) told_ = Gap::kNone, opened_in_talk_ = in_talk, is_blamed_ = false;
  if (told_ != Gap::kLost && recent.at().gap != Gap::kNone) told_ = recent.at().gap;
  gaps_.advance(recent, level, relay);
  if (recent.now() == 0) began_in_silence_ = recent.peak_power(0, kShortestJoinMs / kStepMs) == 0;

  if (const auto& open = gaps_.open(); open && is_open_gap_a_fault()) {
    const std::int64_t start_ms = open->start * kBlockMs;
    const std::int64_t end_ms = std::min(open->end * kBlockMs, outlet.end_ms);
    if (end_ms - start_ms > kLongestMuteMs) {
      dead_air_.cover(start_ms, end_ms);
      dead_air_.announce(outlet);
    }
  }
  if (doubt_count_ > 0 && !dead_air_.is_open() &&
      (suppression_.pauses() >= doubts_[0].pauses + kPausesToSettle ||
       recent.now() * kStepMs > doubts_[0].silence.end * kBlockMs + kLongestDoubtMs)) {
    settle_oldest_doubt(outlet);
  }
}

// A gap that may never end needs plainer signs than one that has, or padding would be dead air.
bool DropoutJudge::is_open_gap_a_fault() const {
  if (told_ != Gap::kNone) return told_ == Gap::kLost;
  return is_blamed_ || (opened_in_talk_ && gaps_.open()->is_dead && gaps_.open()->cut_loud_speech);
}

// Even a line that suppresses its pauses waits for its hangover first.
bool DropoutJudge::shut_too_soon(const Silence& silence) const {
  if (2 * silence.lead_ms() + kPauseSlackMs > suppression_.hangover_ms()) return false;
  if (silence.length_ms() > kLongestMuteMs) return silence.resumes_in_speech;
  return silence.cut_speech ||
         (silence.lead_ms() < kShortestHangoverMs && silence.resumes_abruptly);
}

bool DropoutJudge::is_cut(const Silence& silence) const {
  if (!silence.is_flat && (!silence.cut_speech || silence.length_ms() < kShortestShallowMs))
    return false;
  // A prompt that a key press cuts short leaves the line's noise, and nobody takes up its word.
  if (!silence.is_dead && silence.length_ms() > kLongestMuteMs && !silence.resumes_in_speech)
    return false;
  // A crude voice detector clips weak sounds at every pause, which is suppression still. But on a
  // line that has had plain cuts, a short gap in speech is more likely to be another.
  const bool is_short = silence.length_ms() < kShortestJoinMs;
  const bool follows_speech = silence.lead_ms() < kShortestHangoverMs;
  const bool expects_cuts = plain_cuts_ >= kCutsToExpectMore;
  if (suppression_.is_used()) {
    if (silence.level > kOverShutting * suppression_.shutting_level()) {
      return silence.cut_loud_speech || shut_too_soon(silence) ||
             (is_short && follows_speech && (silence.cut_speech || expects_cuts));
    }
    return silence.length_ms() > kLongestMuteMs && shut_too_soon(silence);
  }
  if (silence.cut_speech) return true;
  if (!silence.resumes_abruptly || !is_short) return false;
  // Noise hides the weaker half of speech, so these gaps need not be seen to cut any.
  const bool is_like_lost_packets =
      silence.length_ms() < kLongestLostPacketsMs && !(began_in_silence_ && silence.speech_follows);
  const bool resumes_in_a_word = silence.resumes_in_speech && !began_in_silence_;
  return follows_speech || expects_cuts || resumes_in_a_word || is_like_lost_packets;
}

void DropoutJudge::judge(const Silence& silence, const Outlet& outlet) {
  const bool is_long = silence.length_ms() > kLongestMuteMs;
  bool is_fault = told_ == Gap::kLost;
  if (told_ == Gap::kNone && opened_in_talk_) {
    is_fault = is_cut(silence);
  }
  if (is_fault) {
    plain_cuts_ += silence.cut_loud_speech || !suppression_.is_used();
    Episode mute(Notice::kMute);
    tell(silence, is_long ? dead_air_ : mute, outlet);
  } else if (may_be_suppressed(silence)) {
    dead_air_.withdraw(outlet);
    suppression_.add_silent_pause(silence.lead_ms(), silence.level);
    const bool in_brief_pause =
        opened_in_talk_ && silence.lead_ms() < kBriefPauseMs && silence.speech_follows;
    if (told_ == Gap::kNone && (in_brief_pause ? is_long : silence.length_ms() > kLongestPauseMs)) {
      if (doubt_count_ == kMostDoubts) settle_oldest_doubt(outlet);
      doubts_[doubt_count_++] = {silence, suppression_.pauses()};
    }
  }
  told_ = Gap::kNone, is_blamed_ = false;
}

void DropoutJudge::settle_oldest_doubt(const Outlet& outlet) {
  const Silence silence = doubts_[0].silence;
  std::shift_left(doubts_.begin(), doubts_.end(), 1);
  --doubt_count_;
  // A recording that begins in digital silence may well join its sentences with more.
  const bool is_plain = silence.lead_ms() < kBriefPauseMs && !began_in_silence_;
  const bool has_kept_such_pauses =
      suppression_.longest_live_ms() >
          std::max<std::int64_t>(silence.lead_ms(), kBriefPauseMs) + kPauseSlackMs &&
      (is_plain || suppression_.live_pauses() >= kLivePausesToBeSure);
  if (suppression_.is_used(1) || !has_kept_such_pauses) return;
  suppression_.take_back_silent_pause();
  tell(silence, dead_air_, outlet);
}

void DropoutJudge::finish(const Outlet& outlet) {
  dead_air_.end(outlet);
  while (doubt_count_ > 0) settle_oldest_doubt(outlet);
}

}  // namespace voxgauge::call
