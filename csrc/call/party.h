// One party of a call. It runs the party's analysers, and gives each step its role.
#pragma once

#include "call/concealment.h"
#include "call/drowning.h"
#include "call/level_drop.h"
#include "call/presence.h"
#include "call/signals.h"
#include "call/speed.h"
#include "call/turns.h"
#include "call/voice.h"

namespace voxgauge::call {

class Party {
 public:
  explicit Party(int rate_hz) : rate_hz_(rate_hz) {}

  // For each step, both parties do each of these before either does the next. A party that is alone
  // only hears and judges, with a null `other`.
  void hear(const Heard& heard);
  void trace_onsets() { onsets_.hear(recent_); }
  void seek_echo_of(const Party& other, const Outlet& outlet);
  Judgement judge(Party* other, const Outlet& outlet);
  void watch_with(const Party& other, const Outlet& outlet);

  void finish(const Outlet& outlet);

  EchoPath echo() const { return echo_.path(); }
  TurnMeter::Party talk() const;

 private:
  using Scene = VoiceJudge::Scene;

  EchoFinder::Channel channel() const { return {recent_, onsets_, sounds_.speech(), *floor_}; }
  Scene scene_with(const Party* other) const;
  void check_talker(const Scene& scene, Party* other, const Outlet& outlet);
  Role choose_role(const Scene& scene, float level, const Party* other, const Outlet& outlet);
  Role choose_voice(const Scene& scene, const Party* other, const Outlet& outlet);
  bool repeats_signal_of(const Party& other) const;
  bool is_steady() const;
  void note_role();
  std::int64_t steps_since(std::int64_t step) const { return recent_.now() - step; }

  int rate_hz_;
  Recent recent_;
  SoundFinder sounds_;
  Onsets onsets_;
  Floor floor_;
  VoiceJudge voice_;

  // Of the step being judged.
  Sound sound_ = Sound::kOther;
  Role role_ = Role::kSilent;
  // The latest steps that held sound from this party, sound that is not rated, and digital silence.
  std::int64_t last_sent_ = kNever, last_foreign_ = kNever, last_silent_ = kNever;
  std::int64_t spoken_steps_ = 0, silent_steps_ = 0;

  EchoFinder echo_;
  DropoutJudge dropouts_;
  SignalFinder signals_;
  ConcealmentFinder concealment_;
  DrowningFinder drowning_;
  LevelDropFinder level_drop_;
  SpeedFinder speed_;
  OneWayFinder one_way_;
  LostLegFinder lost_leg_;
};

}  // namespace voxgauge::call
