// Finds the moments at which a decoder concealed a loss. Low-rate coding alone sometimes sounds a
// little like one, so a likely loss counts only on a line that has lately had a sure one.
#pragma once

#include "call/episode.h"
#include "call/recent.h"

namespace voxgauge::call {

class ConcealmentFinder {
 public:
  // `is_speech` says whether the step being judged is the party's own speech.
  void advance(const Recent& recent, bool is_speech, const Outlet& outlet);
  void finish(const Outlet& outlet);

 private:
  std::int64_t last_sure_ = kNever;
  Episode event_{Notice::kConcealedLoss};
};

}  // namespace voxgauge::call
