// Finds sound at or over the talker's level, in which no speech can be rated.
#pragma once

#include "call/episode.h"
#include "call/levels.h"
#include "call/sounds.h"

namespace voxgauge::call {

class DrowningFinder {
 public:
  // Returns whether the step being judged is drowned.
  bool advance(const Recent& recent, Sound sound, const SoundFinder& sounds, const Talker& talker,
               const Outlet& outlet);
  void finish(const Outlet& outlet);

 private:
  // A stretch of steady sound that was not speech.
  struct Din {
    std::int64_t start = 0, steps = 0;
    double energy = 0;

    float power() const { return energy / steps; }
  };

  void mark_loud_run(const Recent& recent, const SoundFinder& sounds, float level);
  void follow_early_din(const Recent& recent, Sound sound, const Talker& talker,
                        const Outlet& outlet);

  Marks drowned_;
  int loud_steps_ = 0;  // The newest ones, none of them far under the talker.
  // Before the talker has been heard, nobody can say that a din would drown it. These are the one
  // that is going on, and the loudest so far.
  Din din_, loudest_din_;
  bool has_met_talker_ = false;
  Episode finding_{Notice::kDrowned};
};

}  // namespace voxgauge::call
