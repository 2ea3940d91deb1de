// The last few seconds of a party, which all its analysers read. They hear the newest step, and
// judge the one kAhead steps before it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "call/judgement.h"

namespace voxgauge::call {

inline constexpr int kStepsPerS = 1000 / kStepMs;
inline constexpr int kAhead = kStepsPerS;
// A block's range is its highest sample less its lowest. Unlike its power, that is zero for A-law's
// idle pattern and for an offset.
inline constexpr int kBlockMs = 2, kBlocksPerStep = kStepMs / kBlockMs;
// A step so long ago that nothing is near it.
inline constexpr std::int64_t kNever = -1'000'000'000;

// The latest items of a sequence, by their place in it. Those before its start are as if empty.
template <class T, std::size_t kSize>
class Ring {
 public:
  static_assert(std::has_single_bit(kSize));

  T& operator[](std::int64_t place) { return items_[std::uint64_t(place) % kSize]; }
  const T& operator[](std::int64_t place) const { return items_[std::uint64_t(place) % kSize]; }

 private:
  std::array<T, kSize> items_{};
};

// Whether something holds of each of the latest 64 steps.
class Marks {
 public:
  static constexpr int kSteps = 64;

  void push(bool holds) { bits_ = bits_ << 1 | holds; }
  void mark_newest(int steps) { bits_ |= newest(steps); }
  // `offset` counts steps from the one being judged, up to kAhead.
  void set(int offset, bool holds) {
    bits_ = (bits_ & ~(kOne << (kAhead - offset))) | std::uint64_t(holds) << (kAhead - offset);
  }
  bool at(int offset = 0) const { return bits_ >> (kAhead - offset) & 1; }
  // These include both `first` and `last`.
  bool any(int first, int last) const { return within(first, last) != 0; }
  int count(int first, int last) const { return std::popcount(within(first, last)); }

 private:
  static constexpr std::uint64_t kOne = 1;

  static std::uint64_t newest(int steps) { return steps >= kSteps ? ~0ull : (kOne << steps) - 1; }
  std::uint64_t within(int first, int last) const {
    return bits_ >> (kAhead - last) & newest(last - first + 1);
  }

  std::uint64_t bits_ = 0;
};

// What the analysers keep of a Step.
struct Moment {
  float power = 0, speech = 0, concealed = 0, slow = 0, fast = 0;
  Gap gap = Gap::kNone;
};

struct Recent {
  static constexpr int kBehind = Marks::kSteps - kAhead - 1;

  // Takes the next step. `rate_hz` is that of its samples.
  void hear(const Heard& heard, int rate_hz);

  std::int64_t now() const { return newest - kAhead; }
  const Moment& at(int offset = 0) const { return moments[now() + offset]; }

  float peak_power(int first, int last) const {
    float peak = 0;
    for (int offset = first; offset <= last; ++offset) peak = std::max(peak, at(offset).power);
    return peak;
  }

  // Digital silence aside.
  float least_power_ahead() const {
    float least = INFINITY;
    for (int offset = 0; offset <= kAhead; ++offset) {
      if (at(offset).power > 0) least = std::min(least, at(offset).power);
    }
    return least;
  }

  std::int64_t newest = -1;
  Ring<Moment, Marks::kSteps> moments;
  Ring<float, 1024> ranges;  // Of each block.
  Marks is_flat;             // Some of the step is digital silence.
  float peak_range = 0;      // The highest mean range of a step, slowly forgotten.
};

// A ratio of powers.
consteval float from_db(int db) {
  constexpr double kOneDb = 1.2589254117941673;
  double ratio = 1;
  for (int i = 0; i < (db < 0 ? -db : db); ++i) ratio *= kOneDb;
  return db < 0 ? 1 / ratio : ratio;
}

}  // namespace voxgauge::call
