// Brings a stream to the level that the networks expect, so that its gain cannot move a score.
//
// The running level is a mean of the steps' amplitudes in which each counts by its own size, so
// pauses hardly move it. It forgets in about 3 s of sound, and looks 1 s ahead, so that it has
// settled before a talker begins. It has no thresholds, which would make a score jump.
#pragma once

#include <cstdint>
#include <span>

#include "base/scratch.h"
#include "steps/step.h"

namespace voxgauge::steps {

// A few steps of a stream, with its speech at about unit power and no DC offset.
struct Levelled {
  // Frames reach outside their step, so both signals have one step more at each end.
  Room<float> samples;
  Room<float> low_band;  // The band under 3.4 kHz, at 8 kHz. It is alike at every sample rate.
  int rate_hz, steps;
};

// One step of digital silence.
Levelled silent_step();

class Leveller {
 public:
  // Step t can be levelled once the audio of step t + kLookaheadSteps has come.
  static constexpr int kLookaheadSteps = 25;
  static constexpr int kRememberedSteps = 128;

  // The rate is 8 or 16 kHz. Training varies `gain`, so that a network can bear a level that is
  // off.
  explicit Leveller(int rate_hz, float gain = 1);

  int step_size() const { return rate_hz_ / 1000 * kStepMs; }

  // `audio` is the stream from its sample `start`, which is at least a step before step `first`,
  // and silence follows it. Calls come in order of `first`.
  Levelled operator()(std::span<const float> audio, std::int64_t start, std::int64_t first,
                      int steps);

  // These are of a recent step that has been levelled.
  float power(std::int64_t step) const { return at(step).power; }
  // The powers above 8 kHz, with the gain that the step was given.
  HighBand level(HighBand powers, std::int64_t step) const;
  // Whether it lies before the first sound, or has a second of digital silence ahead of it.
  bool is_outside_sound(std::int64_t step) const { return at(step).is_outside_sound; }

 private:
  struct Record {
    float power = 0, gain = 0, offset = 0;
    bool is_outside_sound = true;
  };

  static std::size_t place_of(std::int64_t step) { return std::uint64_t(step) % kRememberedSteps; }
  Record& at(std::int64_t step) { return records_[place_of(step)]; }
  const Record& at(std::int64_t step) const { return records_[place_of(step)]; }
  void measure(std::span<const float> samples);
  void level(std::span<const float> samples, std::int64_t step, float* out) const;

  int rate_hz_;
  float gain_;
  std::span<const float> low_pass_;
  std::array<Record, kRememberedSteps> records_{};
  std::int64_t measured_ = 0, first_sound_ = -1, last_sound_ = -1;
  // Fading sums over the steps that hold sound: of the amplitude, and of it times two other things.
  double amplitudes_ = 0, weighted_amplitudes_ = 0, weighted_means_ = 0;
};

}  // namespace voxgauge::steps
