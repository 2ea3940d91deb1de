// Tells a party's own talker from the other voices on its channel: those in its room, and what is
// left of an echo.
#pragma once

#include "call/echo.h"
#include "call/levels.h"
#include "call/sounds.h"

namespace voxgauge::call {

class VoiceJudge {
 public:
  // A voice is judged by its peak over so many steps either way, so its weak sounds go with it.
  static constexpr int kPeakSteps = 10;

  // What the party's other analysers say about the step being judged.
  struct Scene {
    const Recent& recent;
    const SoundFinder& sounds;
    const EchoFinder& echo;
    float floor, usual_floor;
    // The level of speech that the rest of the call suggests, or zero.
    float level_around;
    // Whether the other party has sent anything so lately that it could be coming back.
    bool may_echo;
  };

  // Takes a step that sounds like speech, and returns whether it is the talker's.
  bool accept(const Scene& scene);
  // Whether the talker speaks in this step, or within so many after it.
  bool speaks_within(int steps, const Scene& scene) const;
  // The talker's level, or until that is settled the best guess at it. Zero if there is no voice.
  float level(const Scene& scene) const;

  // Whether all that has passed for the talker now proves to be its room, or an echo.
  bool is_mistaken(const Scene& scene) const;
  // Whether it has never stood out from its noise for long.
  bool is_doubtful() const { return talker_.is_known() && !was_distinct_; }

  const Talker& talker() const { return talker_; }
  Talker& talker() { return talker_; }
  std::int64_t first_spoken() const { return first_spoken_; }
  std::int64_t last_spoken() const { return last_spoken_; }

 private:
  bool is_own(const Scene& scene) const;

  Talker talker_;
  std::int64_t first_spoken_ = kNever, last_spoken_ = kNever;
  std::int64_t spoken_alone_ = 0;  // Steps of speech that cannot have been echo.
  // Once they are true, these stay so, however the line changes.
  bool was_distinct_ = false, is_proven_ = false, spoke_before_echo_ = false;
};

}  // namespace voxgauge::call
