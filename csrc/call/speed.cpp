#include "call/speed.h"

namespace voxgauge::call {
namespace {

constexpr float kSurestOdds = 4;  // No one step counts for more.
// The mean odds must pass kLeastOdds, by more when there are few steps to go on.
constexpr double kLeastOdds = 0.5, kLeastEvidence = 40;
constexpr int kStepsToAnnounce = 5 * kStepsPerS;

}  // namespace

float SpeedFinder::speed() const {
  if (std::max(slow_, fast_) < kLeastOdds * steps_ + kLeastEvidence) return 1;
  return slow_ > fast_ ? 0.5f : 2;
}

void SpeedFinder::hear(const Moment& moment, std::int64_t step, const Outlet& outlet) {
  slow_ += std::clamp(moment.slow, -kSurestOdds, kSurestOdds);
  fast_ += std::clamp(moment.fast, -kSurestOdds, kSurestOdds);
  finding_.cover(step * kStepMs, (step + 1) * kStepMs);
  if (++steps_ < kStepsToAnnounce || speed() == 1) return;
  finding_.set_values(speed());
  finding_.announce(outlet);
}

void SpeedFinder::forget(const Outlet& outlet) {
  finding_.withdraw(outlet);
  *this = {};
}

void SpeedFinder::finish(const Outlet& outlet) {
  if (speed() == 1) return finding_.withdraw(outlet);
  finding_.set_values(speed());
  finding_.announce(outlet);
  finding_.end(outlet);
}

}  // namespace voxgauge::call
