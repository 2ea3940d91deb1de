// What the call's analysers are given, and what they say.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "steps/step.h"

namespace voxgauge::call {

// Why a step has no audio, where the caller knows.
enum class Gap : std::uint8_t { kNone, kLost, kSuppressed };

// One step of one party.
struct Heard {
  const Step* step;                // It may lie up to half a step off the samples.
  std::span<const float> samples;  // At 8 or 16 kHz. Only the last step may have too few.
  Gap gap = Gap::kNone;            // Of most of the step.
};

enum class Role : std::uint8_t {
  kPause,       // The line's own noise.
  kSpeech,      // This party's talker.
  kTone,        // Ringback, DTMF, fax and the like.
  kMusic,       // With any stray "speech" inside it.
  kEcho,        // The other party's voice.
  kBackground,  // Voices far under this party's talker.
  kSilent,      // No signal: suppressed, padded or lost.
  kDrowned,     // Sound over the talker's level, in which no speech can be rated.
};

struct Judgement {
  Role role = Role::kSilent;
  // Whether the step's evidence belongs in the score. It does in and around the talker's speech,
  // mutes included, unless the other party's echo can be heard there.
  bool is_rated = false;
  // Whether the step is a fair sample of the line's noise: a pause or background that is clear of
  // speech, echo and digital silence.
  bool is_noise = false;
};

// An event or a finding.
struct Notice {
  enum Kind : std::uint8_t {
    // Events.
    kMute,
    kDeadAir,
    kConcealedLoss,
    kTone,
    kMusic,
    // Findings.
    kOneWay,
    kLegLost,
    kTalkerEcho,
    kDrowned,
    kLevelDrop,
    kWrongSpeed,
  };
  // A party has at most one notice of each kind open. A short event has only kEnded. kWithdrawn
  // takes back one that began, as when a party who seemed one-way speaks after all.
  enum Phase : std::uint8_t { kBegan, kEnded, kWithdrawn };

  Kind kind;
  Phase phase;
  int party;
  std::int64_t start_ms, end_ms;  // Until it has ended, `end_ms` is how far it has come.
  // kTalkerEcho: the delay in milliseconds and the loss in decibels. kLevelDrop: the fall in
  // decibels. kWrongSpeed: the speed, 0.5 or 2.
  float values[2] = {NAN, NAN};
};

class Observer {
 public:
  // Steps come in order, each with a judgement for every party.
  virtual void on_step(std::int64_t step, std::span<const Judgement> parties) = 0;
  // A notice may start well before the latest step: some take seconds to be sure of.
  virtual void on_notice(const Notice& notice) = 0;
  // All that has passed for this party's speech so far was background or echo.
  virtual void on_false_start(int party) = 0;

 protected:
  ~Observer() = default;
};

// The other party's voice on a party's channel. NaN if there is none.
struct EchoPath {
  double delay_ms = NAN, loss_db = NAN;
};

// How two parties take turns. `response_s` is NaN until a turn has passed from one to the other.
struct Turns {
  double talk_over_s = 0, silence_s = 0, response_s = NAN;
};

}  // namespace voxgauge::call
