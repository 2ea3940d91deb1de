// Judges a call of one or two parties, step by step: who is talking, and what went wrong.
#pragma once

#include <memory>

#include "call/judgement.h"

namespace voxgauge::call {

// Its memory is fixed, and it allocates only when it is made.
class Analyser {
 public:
  // Step t is judged when step t + kLookaheadSteps is pushed.
  static constexpr int kLookaheadSteps = 25;
  static constexpr int kMostParties = 2;

  // One rate for each party, 8000 or 16000.
  explicit Analyser(std::span<const int> rates_hz);
  ~Analyser();

  // Takes the next step of every party. It keeps no pointer.
  void push(std::span<const Heard> parties, Observer& observer);
  // Judges the steps that are left, and ends every notice that is open by `end_ms`.
  void finish(std::int64_t end_ms, Observer& observer);

  // These are of the call so far.
  EchoPath echo_on(int party) const;
  Turns turns() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace voxgauge::call
