// Learns whether a line suppresses its pauses, from how its pauses have ended so far.
#pragma once

#include <algorithm>
#include <cstdint>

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
  // The line went silent `lead_ms` into a pause, and came back.
  void add_silent_pause(std::int64_t lead_ms) {
    ++silent_;
    if (lead_ms < shortest_leads_ms_[1]) shortest_leads_ms_[1] = lead_ms;
    std::ranges::sort(shortest_leads_ms_);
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
  // The least time for which the line stays live after speech. One odd pause does not lower it.
  std::int64_t hangover_ms() const {
    constexpr int kLeastPauses = 4;
    return silent_ >= kLeastPauses ? shortest_leads_ms_[1] : 0;
  }

 private:
  std::int64_t live_ = 0, silent_ = 0, longest_live_ms_ = 0;
  std::int64_t shortest_leads_ms_[2] = {INT64_MAX, INT64_MAX};
};

}  // namespace voxgauge::call
