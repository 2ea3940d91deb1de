// One party of a call: its memory and its analysers. It decides who is talking on its channel.
#pragma once

#include "call/concealment.h"
#include "call/drowning.h"
#include "call/echo.h"
#include "call/level_drop.h"
#include "call/presence.h"
#include "call/signals.h"
#include "call/speed.h"
#include "call/turns.h"

namespace voxgauge::call {

// For each step, every party does each of the first five things before any does the next.
class Party {
 public:
  explicit Party(int rate_hz) : rate_hz_(rate_hz) {}

  void hear(const Heard& heard);
  void trace_onsets() { onsets_.hear(recent_); }
  void seek_echo_of(const Party& other, const Outlet& outlet);
  // `other` is null for a party that is alone.
  Judgement judge(Party* other, const Outlet& outlet);
  void watch_with(const Party& other, const Outlet& outlet);
  void finish(const Outlet& outlet);

  EchoPath echo() const { return echo_.path(); }
  TurnMeter::Party talk() const;

 private:
  EchoFinder::Channel channel() const { return {recent_, onsets_, sounds_.speech(), *floor_}; }
  Role choose_role(Party* other, const Outlet& outlet);
  Role choose_voice(Party* other, const Outlet& outlet);
  bool is_own_speech(float peak, const Party* other) const;
  void disown_talker(Party* other, const Outlet& outlet);
  float voice_peak(int first, int last) const;
  float speech_level(const Party* other) const;
  float level_around(const Party* other) const;
  bool repeats_signal_of(const Party& other) const;
  bool had_false_start(const Party* other) const;
  bool has_own_speech_ahead(int steps) const;

  int rate_hz_;
  Recent recent_;
  SoundFinder sounds_;
  Onsets onsets_;
  Floor floor_;
  Talker talker_;

  // Of the step being judged.
  Sound sound_ = Sound::kOther;
  Role role_ = Role::kSilent;
  std::int64_t last_spoken_ = kNever, last_foreign_ = kNever, last_silent_ = kNever,
               last_sent_ = kNever;
  std::int64_t first_spoken_ = kNever;
  std::int64_t spoken_alone_ = 0;  // Steps of speech that cannot have been echo.
  std::int64_t silent_steps_ = 0;
  bool had_echo_ = false;
  bool was_distinct_ = false, is_proven_ = false;  // Of the talker, at any time.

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
