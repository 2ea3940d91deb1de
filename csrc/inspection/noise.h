// The power of a party's steady noise, and of its speech without that noise.
//
// The noise is measured afresh in every 0.8 s of pause, and holds for the speech among those
// pauses. So it follows a line that changes, and no result depends on where windows begin and end.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "call/judgement.h"

namespace voxgauge::inspection {

// With full scale at 1.
struct Powers {
  double speech = NAN, noise = NAN;
};

class NoiseMeter {
 public:
  NoiseMeter() { quietest_.fill(INFINITY); }

  // Takes the party's next step.
  void add(float power, const call::Judgement& judgement);
  // NaN until there has been speech.
  Powers powers() const;

 private:
  static constexpr int kHangoverSteps = 5;  // P.56's 200 ms.

  double latest_noise() const;

  std::int64_t since_speech_ = kHangoverSteps + 1, active_steps_ = 0, unmatched_steps_ = 0;
  double active_energy_ = 0, noise_energy_ = 0;
  std::array<float, 20> pauses_{};  // The latest ones.
  std::int64_t pause_steps_ = 0;
  std::array<float, 4> quietest_;  // In each of the latest seconds of speech and pauses.
  std::int64_t heard_steps_ = 0;
  float candidate_ = 0;
  bool was_silent_ = true;
};

}  // namespace voxgauge::inspection
