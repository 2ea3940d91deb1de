// Turns the screen's odds, which flicker, into steady decisions on what kind of sound a step holds.
#pragma once

#include "call/recent.h"

namespace voxgauge::call {

enum class Sound : std::uint8_t { kOther, kSpeech, kTone, kMusic };

class SoundFinder {
 public:
  // Takes the newest step, and returns the sound of the one being judged.
  Sound hear(const Step& step, const Recent& recent);

  // The steps that sound like speech, and those that are beyond doubt.
  const Marks& speech() const { return speech_.marks; }
  const Marks& sure_speech() const { return sure_speech_.marks; }
  const Marks& music() const { return music_.marks; }
  const Marks& tones() const { return tone_.marks; }

 private:
  // A run of steps with odds above `least` counts if it is long enough and reaches `sure`.
  struct Rule {
    float least, sure;
    int shortest;
  };

  struct Runs {
    void hear(float odds, const Rule& rule);

    Marks marks;
    int length = 0;
    bool is_sure = false;
  };

  bool believes_speech(const Recent& recent);
  bool is_on_hold(const Recent& recent);

  Runs speech_, likely_speech_, sure_speech_, tone_, music_;
  std::int64_t last_sure_speech_ = kNever, last_music_ = kNever;
  int music_steps_ = 0;  // Since the hold began.
  float music_power_ = 0;
  float speech_evidence_ = 0;  // Since the last music.
};

}  // namespace voxgauge::call
