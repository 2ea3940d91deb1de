#include "call/turns.h"

namespace voxgauge::call {
namespace {

// A shorter spurt is a back-channel, such as "mm-hm", and does not take the turn.
constexpr int kShortestTurnSteps = 600 / kStepMs;

}  // namespace

void TurnMeter::advance(std::int64_t step, const std::array<Party, 2>& parties) {
  const auto is_signal = [](Party p) { return p.role == Role::kTone || p.role == Role::kMusic; };
  const int talking = std::ranges::count_if(parties, &Party::is_talking);
  talk_over_ += talking == 2;
  if (talking > 0) {
    silence_ += has_begun_ ? open_silence_ : 0;
    open_silence_ = 0, has_begun_ = true;
    follow_turn(step, parties);
  } else if (std::ranges::any_of(parties, is_signal)) {
    holder_ = -1;  // Whoever speaks after a hold is not answering.
  } else {
    ++open_silence_;
  }
}

void TurnMeter::follow_turn(std::int64_t step, const std::array<Party, 2>& parties) {
  for (const int p : {0, 1}) {
    if (!parties[p].is_talking) continue;
    if (spurts_[p].end != step) spurts_[p].start = step;
    spurts_[p].end = step + 1;
  }
  for (const int p : {0, 1}) {
    const bool talks_alone = parties[p].is_talking && !parties[1 - p].is_talking;
    if (p == holder_ || !talks_alone || step - spurts_[p].start < kShortestTurnSteps) continue;
    if (holder_ >= 0) {
      const std::int64_t wait = spurts_[p].start - spurts_[holder_].end;
      ++responses_[std::clamp<std::int64_t>(wait, 0, responses_.size() - 1)], ++response_count_;
    }
    holder_ = p;
  }
}

Turns TurnMeter::turns() const {
  Turns turns{double(talk_over_) / kStepsPerS, double(silence_) / kStepsPerS};
  const auto nth = [&](std::int64_t n) {
    int steps = 0;
    while ((n -= responses_[steps]) >= 0) ++steps;
    return double(steps) / kStepsPerS;
  };
  if (response_count_ > 0) {
    turns.response_s = (nth((response_count_ - 1) / 2) + nth(response_count_ / 2)) / 2;
  }
  return turns;
}

}  // namespace voxgauge::call
