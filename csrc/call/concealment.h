// Finds the moments at which a decoder concealed a loss.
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
  Episode event_{Notice::kConcealedLoss};
};

}  // namespace voxgauge::call
