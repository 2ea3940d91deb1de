// Learns whether a line suppresses its pauses, from how its pauses have ended so far.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "dsp/statistics.h"

namespace voxgauge::call {

class Suppression {
 public:
  // A pause that kept the line's noise for longer than this was not suppressed in the usual way.
  static constexpr int kUsualHangoverMs = 400;

  // A pause ended in speech, and the line was live throughout.
  void add_live_pause(std::int64_t length_ms) {
    if (length_ms < kUsualHangoverMs) return;
    ++live_;
    longest_live_ms_ = std::max(longest_live_ms_, length_ms);
  }
  // The line went silent `lead_ms` into a pause, from sound at `level`, and came back.
  void add_silent_pause(std::int64_t lead_ms, float level) {
    leads_ms_[leads_ % kRemembered] = lead_ms, levels_[leads_ % kRemembered] = level;
    ++silent_, ++leads_;
  }
  // One of those proved to be an outage.
  void take_back_silent_pause() { --silent_; }

  std::int64_t pauses() const { return live_ + silent_; }
  std::int64_t live_pauses() const { return live_; }
  std::int64_t longest_live_ms() const { return longest_live_ms_; }
  // A background can hold a voice detector open through most pauses, so a few silent ones are
  // enough. `doubted` of them are left out of the count.
  bool is_used(int doubted = 0) const {
    constexpr int kLivePerSilent = 6;
    return (silent_ - doubted) * kLivePerSilent > live_;
  }
  // The loudest sound on which the line has lately shut.
  float shutting_level() const { return std::ranges::max(levels_); }
  // For how long the line stays live after speech, at the least, or zero if that is not yet known.
  std::int64_t hangover_ms() const {
    constexpr std::size_t kLeastPauses = 3;
    constexpr double kOddShare = 0.25;  // Some of the shortest may have been faults.
    if (leads_ < kLeastPauses) return 0;
    auto leads_ms = leads_ms_;
    return dsp::quantile(std::span(leads_ms).first(std::min(leads_, kRemembered)), kOddShare);
  }

 private:
  static constexpr std::size_t kRemembered = 12;

  std::int64_t live_ = 0, silent_ = 0, longest_live_ms_ = 0;
  std::array<float, kRemembered> leads_ms_{}, levels_{};  // Of the latest silent pauses.
  std::size_t leads_ = 0;
};

}  // namespace voxgauge::call
