// Marks tones and music as events, unless they are only the noise that the talker speaks over.
#pragma once

#include "call/episode.h"
#include "call/levels.h"
#include "call/sounds.h"

namespace voxgauge::call {

class SignalFinder {
 public:
  // Returns whether the step being judged is a tone or music that stands out from the line's noise.
  // `level` is that of the speech that it must compete with, or zero if there has been none.
  bool advance(const Recent& recent, Sound sound, const Talker& talker, float level, float floor,
               const Outlet& outlet);
  void finish(const Outlet& outlet);

  // Whether the music that is playing had been playing for long at that step.
  bool was_long_hold_at(std::int64_t step) const;
  // The power of the latest tone. Networks play theirs at about the level of speech.
  float tone_level() const { return tone_level_; }

 private:
  Episode tone_{Notice::kTone}, music_{Notice::kMusic};
  float tone_level_ = 0;
  float tone_power_ = 0;  // Of a tone that began before any speech, and has not stopped since.
};

}  // namespace voxgauge::call
