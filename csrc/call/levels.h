// A party's memory of its own levels, against which its sound is judged. All are powers.
#pragma once

#include "call/recent.h"

namespace voxgauge::call {

// The lowest of the values in the last four or five seconds of those that it was given.
class Floor {
 public:
  void add(float value);
  // Zero until it has had a value.
  float operator*() const { return lowest_; }
  // The same without its lowest second, so that no single lull lowers it.
  float usual() const { return usual_; }

 private:
  std::array<float, 4> seconds_{INFINITY, INFINITY, INFINITY, INFINITY};
  float second_ = INFINITY, lowest_ = 0, usual_ = 0;
  int count_ = 0;
};

// Gathers steps of speech into seconds of it.
class SpokenSecond {
 public:
  // Returns whether this step completes a second. The next one then starts another.
  bool add(float power, float floor, std::int64_t step);

  int steps() const { return steps_; }
  std::int64_t first_step() const { return first_step_; }
  // The mean power of the speech without its noise, and the mean floor under it.
  float level() const { return level_sum_ / steps_; }
  float floor() const { return floor_sum_ / steps_; }

 private:
  int steps_ = 0;
  std::int64_t first_step_ = 0;
  float level_sum_ = 0, floor_sum_ = 0;
};

// The talker's level is the median of its latest seconds of speech, which no shout or knock moves.
class Talker {
 public:
  // Over its floor. A crowd's murmur does not reach the first, nor a room's voices the second.
  static constexpr float kDistinct = from_db(8), kClear = from_db(16);

  void add(float power, float floor, std::int64_t step);
  // Starts again from this level, or with no talker.
  void restart(float level = 0, float floor = 0);

  bool is_known() const { return level_ > 0; }
  // These are zero until it is known.
  float level() const { return level_; }
  float floor() const { return floor_; }  // Under its speech.
  bool is_distinct() const { return level_ > kDistinct * floor_; }
  bool is_clear() const { return level_ > kClear * floor_; }
  // Whether the level rests on enough speech to judge other sound by.
  bool is_settled() const { return seconds_ > 0; }
  std::int64_t seconds() const { return seconds_; }

 private:
  static constexpr int kRememberedS = 15;

  SpokenSecond second_;
  std::array<float, kRememberedS> levels_{}, floors_{};
  std::int64_t seconds_ = 0;
  float level_ = 0, floor_ = 0;
};

}  // namespace voxgauge::call
