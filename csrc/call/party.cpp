#include "call/party.h"

namespace voxgauge::call {
namespace {

constexpr int kRatedSteps = kStepsPerS;  // Either way from the talker's speech.
constexpr int kEchoGuardSteps = 3;       // A step's evidence hears a little of its neighbours.
constexpr int kEdgeSteps = 2;            // A step may lie this far from a gap that it sounds like.
constexpr int kBetweenWordsSteps = 300 / kStepMs, kInTalkSteps = 600 / kStepMs;
constexpr int kLongestEchoSteps = 5 * kStepsPerS / 4;
constexpr int kSilentInPausesSteps = 2 * kStepsPerS;
// Less mistaken speech than this cannot earn a score, and is not worth taking back.
constexpr int kWorthDisowningSteps = 10;

constexpr float kSpeechUnderTones = from_db(-4), kNoiseOverFloor = from_db(20);
constexpr float kEchoedSignal = from_db(-6), kFaintUnderOther = from_db(-10);

}  // namespace

void Party::hear(const Heard& heard) {
  recent_.hear(heard, rate_hz_);
  sound_ = sounds_.hear(*heard.step, recent_);
  // A step beside digital silence may hold some of it.
  const bool is_whole = recent_.newest > 1 && !recent_.is_flat.any(kAhead - 2, kAhead);
  if (is_whole) floor_.add(recent_.at(kAhead - 1).power);
}

void Party::seek_echo_of(const Party& other, const Outlet& outlet) {
  echo_.hear(channel(), other.channel(), outlet);
}

// The other talker sets the level of the call. Until there is one, the network's tones hint at it.
Party::Scene Party::scene_with(const Party* other) const {
  Scene scene{recent_, sounds_,        echo_,
              *floor_, floor_.usual(), kSpeechUnderTones * signals_.tone_level(),
              false};
  if (!other) return scene;
  scene.may_echo = steps_since(other->last_sent_) <= kLongestEchoSteps;
  if (const Talker& talker = other->voice_.talker(); talker.is_distinct()) {
    scene.level_around = talker.level();
  } else {
    const Scene theirs = other->scene_with(nullptr);
    scene.level_around =
        std::max({scene.level_around, theirs.level_around, other->voice_.level(theirs)});
  }
  return scene;
}

Judgement Party::judge(Party* other, const Outlet& outlet) {
  const Scene scene = scene_with(other);
  check_talker(scene, other, outlet);
  float level = voice_.level(scene);
  if (level == 0 && other) level = other->voice_.talker().level();

  const bool is_talking =
      steps_since(voice_.last_spoken()) <= kInTalkSteps || voice_.speaks_within(kEdgeSteps, scene);
  dropouts_.advance(recent_, level, is_talking && !sounds_.tones().any(-kEdgeSteps, 0), outlet);
  role_ = choose_role(scene, level, other, outlet);
  note_role();

  const bool is_speech = role_ == Role::kSpeech;
  const bool has_echo = echo_.audible().any(-kEchoGuardSteps, kEchoGuardSteps);
  const bool is_unbroken = steps_since(last_silent_) > 1 && recent_.at(1).power > 0;
  if (is_speech) speed_.hear(recent_.at(), recent_.now(), outlet);
  concealment_.advance(recent_, is_speech && !has_echo && is_unbroken, outlet);

  const std::int64_t paused = steps_since(voice_.last_spoken());
  const bool is_quiet = role_ == Role::kPause || role_ == Role::kSilent;
  const bool follows_speech = paused <= kRatedSteps && voice_.last_spoken() > last_foreign_;
  const bool is_around_speech =
      is_quiet && (follows_speech || voice_.speaks_within(kRatedSteps, scene));
  const bool is_room = (role_ == Role::kPause || role_ == Role::kBackground) && is_steady();
  return {
      .role = role_,
      .is_rated = !has_echo && (is_speech || is_around_speech),
      .is_noise =
          is_room && !has_echo && is_unbroken && paused > 1 && !voice_.speaks_within(1, scene),
  };
}

// Sound far over the floor is a knock, or speech that the screen has missed, unless it goes on.
bool Party::is_steady() const {
  const float least = recent_.at().power / kNoiseOverFloor;
  return *floor_ == 0 || *floor_ > least || recent_.least_power_ahead() > least;
}

void Party::check_talker(const Scene& scene, Party* other, const Outlet& outlet) {
  const bool was_music = role_ == Role::kMusic && voice_.is_doubtful() &&
                         signals_.was_long_hold_at(voice_.first_spoken());
  if (!was_music && !voice_.is_mistaken(scene)) return;
  voice_ = {};
  if (spoken_steps_ < kWorthDisowningSteps) return;
  spoken_steps_ = 0;
  speed_.forget(outlet);
  one_way_.forget_party();
  if (other) other->one_way_.forget_other();
  outlet.observer.on_false_start(outlet.party);
}

Role Party::choose_role(const Scene& scene, float level, const Party* other, const Outlet& outlet) {
  const bool is_echo = echo_.alone().at() || (other && repeats_signal_of(*other));
  const Sound sound = is_echo ? Sound::kOther : sound_;
  const bool is_drowned = drowning_.advance(recent_, sound, sounds_, voice_.talker(), outlet);
  const bool is_signal = signals_.advance(recent_, sound, voice_.talker(), level, *floor_, outlet);
  const bool is_silent =
      recent_.at().power == 0 || dropouts_.gaps().dead_blocks() == kBlocksPerStep;
  if (is_silent) return Role::kSilent;
  if (is_echo) return Role::kEcho;
  if (is_drowned) return Role::kDrowned;
  if (is_signal) return sound == Sound::kTone ? Role::kTone : Role::kMusic;
  return sound == Sound::kSpeech ? choose_voice(scene, other, outlet) : Role::kPause;
}

// Ringback comes before any speech has shown an echo path, and music repeats too much to show one.
bool Party::repeats_signal_of(const Party& other) const {
  if (sound_ != Sound::kTone && sound_ != Sound::kMusic) return false;
  const Marks& marks = sound_ == Sound::kTone ? other.sounds_.tones() : other.sounds_.music();
  return marks.any(-kLongestEchoSteps, 0) &&
         recent_.at().power < kEchoedSignal * other.recent_.peak_power(-kLongestEchoSteps, 0);
}

Role Party::choose_voice(const Scene& scene, const Party* other, const Outlet& outlet) {
  const bool has_the_floor = !other || steps_since(other->last_sent_) > VoiceJudge::kPeakSteps;
  if (has_the_floor && sounds_.sure_speech().at()) {
    level_drop_.hear(recent_.at().power, floor_.usual(), recent_.now(), voice_.talker(), outlet);
  }
  if (voice_.accept(scene)) return Role::kSpeech;
  // Beside the talker's speech, a faint voice may as well be a breath or a word's weak end.
  const bool is_beside_speech =
      steps_since(voice_.last_spoken()) <= kRatedSteps ||
      (voice_.talker().is_settled() && voice_.speaks_within(kRatedSteps, scene));
  return is_beside_speech ? Role::kPause : Role::kBackground;
}

void Party::note_role() {
  const std::int64_t now = recent_.now();
  const bool is_speech = role_ == Role::kSpeech, is_silent = role_ == Role::kSilent;
  spoken_steps_ += is_speech, silent_steps_ += is_silent;
  if (is_speech || role_ == Role::kTone || role_ == Role::kMusic) last_sent_ = now;
  if (!is_speech && !is_silent && role_ != Role::kPause) last_foreign_ = now;
  if (is_silent || dropouts_.gaps().dead_blocks() > 0) last_silent_ = now;
}

TurnMeter::Party Party::talk() const {
  const std::int64_t paused = steps_since(voice_.last_spoken());
  const bool is_between_words =
      paused > 0 && paused <= kBetweenWordsSteps &&
      voice_.speaks_within(kBetweenWordsSteps + 1 - paused, scene_with(nullptr));
  return {role_, role_ == Role::kSpeech || is_between_words};
}

void Party::watch_with(const Party& other, const Outlet& outlet) {
  const float level = role_ == Role::kSpeech ? voice_.talker().level() : recent_.at().power;
  const bool is_faint = level < kFaintUnderOther * other.voice_.talker().level();
  one_way_.advance(recent_.now(), role_, is_faint, other.role_, outlet);
  lost_leg_.advance(recent_, dropouts_, voice_.talker().is_settled(),
                    {other.role_, other.silent_steps_ >= kSilentInPausesSteps}, outlet);
}

void Party::finish(const Outlet& outlet) {
  signals_.finish(outlet);
  concealment_.finish(outlet);
  dropouts_.finish(outlet);
  if (one_way_.finish(outlet) && spoken_steps_ > 0) {
    speed_.forget(outlet);
    outlet.observer.on_false_start(outlet.party);
  }
  lost_leg_.finish(outlet);
  echo_.finish(outlet);
  drowning_.finish(outlet);
  level_drop_.finish(outlet.end_ms, outlet);
  speed_.finish(outlet);
}

}  // namespace voxgauge::call
