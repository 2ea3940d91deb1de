// Measures how two parties take turns.
#pragma once

#include "call/recent.h"

namespace voxgauge::call {

class TurnMeter {
 public:
  struct Party {
    Role role;
    bool is_talking;  // Speaking, or in a pause between words.
  };

  void advance(std::int64_t step, const std::array<Party, 2>& parties);
  Turns turns() const;

 private:
  struct Spurt {
    std::int64_t start = kNever, end = kNever;
  };

  void follow_turn(std::int64_t step, const std::array<Party, 2>& parties);

  std::int64_t talk_over_ = 0, silence_ = 0;
  std::int64_t open_silence_ = 0;  // It counts only if someone speaks again.
  bool has_begun_ = false;
  std::array<Spurt, 2> spurts_;  // Each party's latest.
  int holder_ = -1;              // Whose turn it is.
  // How many answers came after each number of steps. The last holds all that took longer.
  std::array<std::uint32_t, 10 * kStepsPerS> responses_{};
  std::int64_t response_count_ = 0;
};

}  // namespace voxgauge::call
