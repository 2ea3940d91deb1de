#include "call/party.h"

namespace voxgauge::call {
namespace {

// A voice is judged by its peak over so many steps either way, so that its weak sounds go with it.
constexpr int kPeakSteps = 10;
// A talker's syllables peak about 6 dB over its level, and even a murmured "yes" passes this.
constexpr float kPeakOverLevel = from_db(6), kOwnPeak = from_db(-8);
// Before a party's talker is known, a voice this far under the other's must stand clear of its
// floor.
constexpr float kPeakUnderOther = from_db(-10), kClearPeak = from_db(20);
constexpr float kMurmurUnderOther = from_db(-15), kSpeechUnderTones = from_db(-4);
// If the floor has fallen this far, a faint voice is the talker on a line that has lost gain.
constexpr float kFallenFloor = from_db(-10);
// A voice this far over an unproven talker is the real one.
constexpr float kRealTalkerPeak = from_db(19);
constexpr int kProvenS = 4;
constexpr int kLeastAloneSteps = kStepsPerS / 2;

constexpr int kRatedSteps = kStepsPerS;  // Either way from the talker's speech.
constexpr int kEchoGuardSteps = 3;       // A step's evidence hears a little of its neighbours.
constexpr int kBetweenWordsSteps = 300 / kStepMs;
constexpr int kInTalkSteps = 600 / kStepMs;
constexpr int kLongestEchoSteps = 5 * kStepsPerS / 4;
constexpr float kRepeatedSignal = from_db(-6);
constexpr int kSilentInPausesSteps = 2 * kStepsPerS;

}  // namespace

void Party::hear(const Heard& heard) {
  recent_.hear(heard, rate_hz_);
  sound_ = sounds_.hear(*heard.step, recent_);
  // A step beside digital silence may hold some of it.
  if (!recent_.is_flat.any(kAhead - 2, kAhead) && recent_.newest > 1)
    floor_.add(recent_.at(kAhead - 1).power);
}

void Party::seek_echo_of(const Party& other, const Outlet& outlet) {
  echo_.hear(channel(), other.channel(), outlet);
}

Judgement Party::judge(Party* other, const Outlet& outlet) {
  const std::int64_t now = recent_.now();
  const bool has_new_echo = !had_echo_ && echo_.path().loss_db > 0;
  had_echo_ |= has_new_echo;
  if ((has_new_echo && spoken_alone_ < kLeastAloneSteps) || had_false_start(other))
    disown_talker(other, outlet);
  const bool in_talk = (now - last_spoken_ <= kInTalkSteps || has_own_speech_ahead(2)) &&
                       !sounds_.tones().any(-2, 0);
  dropouts_.advance(recent_, speech_level(other), in_talk, outlet);
  role_ = choose_role(other, outlet);

  const bool is_speech = role_ == Role::kSpeech;
  const bool is_quiet = role_ == Role::kPause || role_ == Role::kSilent;
  if (is_speech) last_spoken_ = now, speed_.hear(recent_.at(), now, outlet);
  if (!is_speech && !is_quiet) last_foreign_ = now;
  if (is_speech || role_ == Role::kTone || role_ == Role::kMusic) last_sent_ = now;
  if (role_ == Role::kSilent || dropouts_.gaps().dead_blocks() > 0) last_silent_ = now;
  silent_steps_ += role_ == Role::kSilent;
  const bool has_echo = echo_.audible().any(-kEchoGuardSteps, kEchoGuardSteps);
  concealment_.advance(recent_, is_speech && !has_echo && now - last_silent_ > 1, outlet);

  const bool follows_speech = now - last_spoken_ <= kRatedSteps && last_spoken_ > last_foreign_;
  const bool is_clear_of_speech = now - last_spoken_ > 1 && !has_own_speech_ahead(1);
  return {
      .role = role_,
      .is_rated =
          !has_echo &&
          (is_speech || (is_quiet && (follows_speech || has_own_speech_ahead(kRatedSteps)))),
      .is_noise = (role_ == Role::kPause || role_ == Role::kBackground) && is_clear_of_speech &&
                  !has_echo && now - last_silent_ > 1 && recent_.at(1).power > 0,
  };
}

Role Party::choose_role(Party* other, const Outlet& outlet) {
  const bool is_echo = echo_.alone().at() || (other && repeats_signal_of(*other));
  const Sound sound = is_echo ? Sound::kOther : sound_;
  const bool is_drowned = drowning_.advance(recent_, sound, sounds_, talker_, outlet);
  const bool is_signal =
      signals_.advance(recent_, sound, talker_, speech_level(other), *floor_, outlet);
  if (recent_.at().power == 0 || dropouts_.gaps().dead_blocks() == kBlocksPerStep)
    return Role::kSilent;
  if (is_echo) return Role::kEcho;
  if (is_drowned) return Role::kDrowned;
  if (is_signal) return sound == Sound::kTone ? Role::kTone : Role::kMusic;
  return sound == Sound::kSpeech ? choose_voice(other, outlet) : Role::kPause;
}

// Ringback comes before any speech has shown an echo path, and music repeats too much to show one.
bool Party::repeats_signal_of(const Party& other) const {
  if (sound_ != Sound::kTone && sound_ != Sound::kMusic) return false;
  const Marks& marks = sound_ == Sound::kTone ? other.sounds_.tones() : other.sounds_.music();
  if (!marks.any(-kLongestEchoSteps, 0)) return false;
  return recent_.at().power < kRepeatedSignal * other.recent_.peak_power(-kLongestEchoSteps, 0);
}

Role Party::choose_voice(Party* other, const Outlet& outlet) {
  const std::int64_t now = recent_.now();
  const float power = recent_.at().power, peak = voice_peak(-kPeakSteps, kPeakSteps);

  const bool is_alone =
      !other || (now - other->last_spoken_ > kPeakSteps && other->role_ != Role::kMusic);
  if (is_alone && sounds_.sure_speech().at())
    level_drop_.hear(power, *floor_, now, talker_, outlet);
  if (!is_own_speech(peak, other)) {
    // Beside the talker's speech, it may as well be a breath or a word's weak end.
    const bool is_beside_speech = now - last_spoken_ <= kRatedSteps ||
                                  (talker_.is_settled() && has_own_speech_ahead(kRatedSteps));
    return is_beside_speech ? Role::kPause : Role::kBackground;
  }

  if (!talker_.is_known()) first_spoken_ = now;
  // Noise that has come over the talker says nothing of its level.
  if (!talker_.is_settled() || !talker_.is_clear() || *floor_ < kOwnPeak * talker_.level())
    talker_.add(power, *floor_, now);
  was_distinct_ |= talker_.is_distinct() && talker_.seconds() >= kProvenS / 2;
  is_proven_ |= talker_.is_clear() && talker_.seconds() >= kProvenS;
  const bool may_be_echo =
      other && now - other->last_sent_ <= kLongestEchoSteps && power < level_around(other);
  spoken_alone_ += !may_be_echo && power > Talker::kDistinct * *floor_;
  return Role::kSpeech;
}

bool Party::is_own_speech(float peak, const Party* other) const {
  const bool has_echo = echo_.audible().any(-kPeakSteps, kPeakSteps);
  const bool stands_clear =
      peak > kClearPeak * *floor_ && sounds_.sure_speech().any(-kPeakSteps, kPeakSteps);
  if (talker_.is_known()) {
    const bool has_lost_gain =
        *floor_ < kFallenFloor * talker_.floor() && stands_clear && !has_echo;
    if (peak < kOwnPeak * talker_.level()) return has_lost_gain;
    if (talker_.is_settled()) return true;
  }
  if (peak < kOwnPeak * voice_peak(0, kAhead) / kPeakOverLevel) return false;
  // Now and then an echo is louder than its path would have it.
  if (has_echo && peak < level_around(other)) return false;
  return stands_clear || peak > kPeakUnderOther * level_around(other);
}

// Whether what has passed for the talker proves to be a passage of the hold music, or the room.
bool Party::had_false_start(const Party* other) const {
  if (!talker_.is_known() || is_proven_) return false;
  if (role_ == Role::kMusic && !was_distinct_ && signals_.was_long_hold_at(first_spoken_))
    return true;
  const float murmur = std::max(talker_.level(), talker_.floor());
  if (!was_distinct_ && !talker_.is_distinct() && murmur < kMurmurUnderOther * level_around(other))
    return true;
  // If the floor has risen too, then it is the line's gain that has changed.
  return sound_ == Sound::kSpeech && sounds_.sure_speech().at() &&
         *floor_ < kPeakOverLevel * murmur &&
         (talker_.is_settled() || recent_.now() - last_spoken_ > kPeakSteps) &&
         voice_peak(0, kPeakSteps) > kRealTalkerPeak * murmur;
}

// The level that the rest of the call sets: that of the other talker, or else of the network's
// tones.
float Party::level_around(const Party* other) const {
  if (other && other->talker_.is_distinct()) return other->talker_.level();
  const float tones = std::max(signals_.tone_level(), other ? other->signals_.tone_level() : 0);
  return std::max(tones * kSpeechUnderTones, other ? other->speech_level(nullptr) : 0);
}

void Party::disown_talker(Party* other, const Outlet& outlet) {
  if (!talker_.is_known()) return;
  talker_.restart();
  was_distinct_ = is_proven_ = false;
  speed_ = {}, spoken_alone_ = 0, last_spoken_ = kNever;
  one_way_.forget_party();
  if (other) other->one_way_.forget_other();
  outlet.observer.on_false_start(outlet.party);
}

// The second highest power among these steps of speech, so that one click does not set it.
float Party::voice_peak(int first, int last) const {
  float highest = 0, second = 0;
  for (int offset = first; offset <= last; ++offset) {
    const bool is_voice = sounds_.speech().at(offset) && !echo_.alone().at(offset);
    const float power = is_voice ? recent_.at(offset).power : 0;
    second = std::max(second, std::min(highest, power)), highest = std::max(highest, power);
  }
  return second;
}

// The talker's level, or until that is known the best guess at it.
float Party::speech_level(const Party* other) const {
  if (talker_.is_settled()) return talker_.level();
  const bool has_voice = sounds_.sure_speech().any(-kPeakSteps, kAhead);
  const float own =
      std::max(talker_.level(), has_voice ? voice_peak(-kPeakSteps, kAhead) / kPeakOverLevel : 0);
  return own > 0 || !other ? own : other->talker_.level();
}

bool Party::has_own_speech_ahead(int steps) const {
  if (!sounds_.speech().any(0, steps)) return false;
  return voice_peak(0, std::min(steps + kPeakSteps, kAhead)) > kOwnPeak * talker_.level();
}

TurnMeter::Party Party::talk() const {
  const int paused = std::min<std::int64_t>(recent_.now() - last_spoken_, kBetweenWordsSteps + 1);
  const bool is_between_words =
      paused <= kBetweenWordsSteps && has_own_speech_ahead(kBetweenWordsSteps + 1 - paused);
  return {role_, role_ == Role::kSpeech || is_between_words};
}

void Party::watch_with(const Party& other, const Outlet& outlet) {
  const float level = role_ == Role::kSpeech ? talker_.level() : recent_.at().power;
  const bool is_faint = level < kPeakUnderOther * other.talker_.level();
  one_way_.advance(recent_.now(), role_, is_faint, other.role_, outlet);
  lost_leg_.advance(recent_, dropouts_, talker_.is_settled(),
                    {other.role_, other.silent_steps_ >= kSilentInPausesSteps}, outlet);
}

void Party::finish(const Outlet& outlet) {
  signals_.finish(outlet);
  concealment_.finish(outlet);
  dropouts_.finish(outlet);
  one_way_.finish(outlet);
  lost_leg_.finish(outlet);
  echo_.finish(outlet);
  drowning_.finish(outlet);
  level_drop_.finish(outlet.end_ms, outlet);
  speed_.finish(outlet);
}

}  // namespace voxgauge::call
