// Finds speech that plays at half or twice its true rate, as when 16 kHz is labelled as 8 kHz.
#pragma once

#include "call/episode.h"
#include "call/recent.h"

namespace voxgauge::call {

class SpeedFinder {
 public:
  // Takes each step of the party's own speech.
  void hear(const Moment& moment, std::int64_t step, const Outlet& outlet);
  // None of that was speech after all.
  void forget(const Outlet& outlet);
  void finish(const Outlet& outlet);

 private:
  // 0.5, 2, or 1 if the speech so far does not show either.
  float speed() const;

  std::int64_t steps_ = 0;
  double slow_ = 0, fast_ = 0;  // Sums of the screen's log odds.
  Episode finding_{Notice::kWrongSpeed};
};

}  // namespace voxgauge::call
