#include "call/concealment.h"

namespace voxgauge::call {
namespace {

constexpr Episode::Rule kRule{.bridge_ms = 80, .shortest_ms = 0, .announce_ms = 1000};
constexpr float kLeastOdds = 1.5f;

}  // namespace

void ConcealmentFinder::advance(const Recent& recent, bool is_speech, const Outlet& outlet) {
  event_.follow(is_speech && recent.at().concealed > kLeastOdds, recent.now(), kRule, outlet);
}

void ConcealmentFinder::finish(const Outlet& outlet) { event_.close(kRule, outlet); }

}  // namespace voxgauge::call
