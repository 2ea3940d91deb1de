#include "call/concealment.h"

namespace voxgauge::call {
namespace {

constexpr Episode::Rule kRule{.bridge_ms = 80, .shortest_ms = 0, .announce_ms = 1000};
constexpr float kLikely = 1.5f, kSure = 3;  // Log odds.
constexpr int kTrustSteps = 8 * kStepsPerS;

}  // namespace

void ConcealmentFinder::advance(const Recent& recent, bool is_speech, const Outlet& outlet) {
  const float odds = is_speech ? recent.at().concealed : -INFINITY;
  if (odds > kSure) last_sure_ = recent.now();
  event_.follow(odds > kLikely && recent.now() - last_sure_ < kTrustSteps, recent.now(), kRule,
                outlet);
}

void ConcealmentFinder::finish(const Outlet& outlet) { event_.close(kRule, outlet); }

}  // namespace voxgauge::call
