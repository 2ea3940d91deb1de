// Where a party's windows lie, and which of their samples are rated.
//
// Windows last 8 s. A tail under 4 s joins the window before it, so a window is finished only once
// 4 s more have arrived. Digital silence before and after a clip is not rated.
//
// Windows lie at multiples of 8 s. But a model that rates windows gives a score that moves with the
// very samples at which they start and end. So it is always shown a clip with the same silence
// around it, and if speech comes after a long silence, the windows are counted from there.
#pragma once

#include <cstdint>
#include <optional>

#include "call/judgement.h"

namespace voxgauge {

class WindowPlan {
 public:
  static constexpr int kWindowS = 8, kShortestTailS = 4;

  // Places are samples at `rate_hz`.
  WindowPlan(int rate_hz, bool follows_sound);

  // Of the window that is open.
  std::int64_t start() const { return start_; }
  std::int64_t end() const { return end_; }
  std::int64_t end_step() const { return end_step_; }
  std::int64_t deadline() const { return end_ + kShortestTailS * rate_hz_; }
  void open_next();

  // Where its sound begins, if the party has made any, and the step that begins there.
  std::optional<std::int64_t> sound_start() const { return sound_start_; }
  std::int64_t sound_step() const { return sound_step_; }
  // Where the clip ends, if digital silence begins at `place`.
  std::int64_t with_own_zeros(std::int64_t place) const;
  // The samples of silence to put before and after the window's sound, which has `size`.
  std::pair<int, int> margins(std::int64_t size, bool ends_the_clip, bool silence_follows) const;

  // These come as the steps are judged.
  void begin_sound(std::int64_t silence_end, std::int64_t origin, std::int64_t step);
  void add_step(std::int64_t step, call::Role role, bool is_flat);

 private:
  int step_size() const { return rate_hz_ / 1000 * kStepMs; }

  int rate_hz_;
  bool follows_sound_;
  std::int64_t start_ = 0, end_, end_step_;
  std::optional<std::int64_t> sound_start_;
  std::int64_t origin_ = 0, origin_step_ = 0, sound_step_ = 0, flat_steps_ = 0;
  bool starts_the_clip_ = false, has_silent_pauses_ = false, has_spoken_ = false;
  bool opens_with_silence_ = false;
  bool is_moved_ = false;  // Whether the windows are counted from the first sound.
};

}  // namespace voxgauge
