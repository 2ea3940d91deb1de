// What is known of 40 ms of one party. Everything that is said of a call is built from these.
#pragma once

#include <array>

namespace voxgauge {

inline constexpr int kStepMs = 40;
inline constexpr int kHighBandStartHz = 8000, kHighBandHz = 750, kHighBands = 16;

using HighBand = std::array<float, kHighBands>;
// What a network found that bears on quality. Only the model that made it can read it.
using Evidence = std::array<float, 48>;

struct Step {
  // The variance of its samples, with full scale at 1. It is exactly zero if they are all equal.
  float power = 0;
  // The screen's log odds. It hears the audio at a running level, so a faint background is judged
  // as if it were loud once the talker has been silent for some 20 s.
  float speech = 0, tone = 0, music = 0;
  // Its log odds that the speech here plays at half, and at twice, its true speed.
  float slow = 0, fast = 0;
  // The power in each band from 8 to 20 kHz, or zero where the sample rate has no such band.
  HighBand high_band{};

  // The rest comes only from a model that rates in steps.
  float weight = 0;     // Near 1 in and around speech, and near 0 in pauses and silence.
  float concealed = 0;  // The log odds that a decoder concealed a loss here.
  Evidence evidence{};
};

// The score of any span is a function of these sums over its steps.
struct StepSums {
  double weight = 0;
  std::array<double, Evidence().size()> evidence{};

  void add(const Step& step, float share = 1) {
    const double own = share * step.weight;
    weight += own;
    for (std::size_t i = 0; i < evidence.size(); ++i) evidence[i] += own * step.evidence[i];
  }

  StepSums& operator+=(const StepSums& other) {
    weight += other.weight;
    for (std::size_t i = 0; i < evidence.size(); ++i) evidence[i] += other.evidence[i];
    return *this;
  }
};

}  // namespace voxgauge
