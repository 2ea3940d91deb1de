#include "call/episode.h"

namespace voxgauge::call {

void Episode::cover(std::int64_t start_ms, std::int64_t end_ms) {
  if (!is_open_) notice_.start_ms = start_ms, marked_ms_ = 0;
  notice_.end_ms = end_ms;
  is_open_ = true;
}

void Episode::set_values(float first, float second) {
  notice_.values[0] = first, notice_.values[1] = second;
}

void Episode::announce(const Outlet& outlet) {
  if (!is_open_ || is_announced_) return;
  is_announced_ = true;
  tell(Notice::kBegan, outlet);
}

void Episode::end(const Outlet& outlet) {
  if (is_open_) tell(Notice::kEnded, outlet);
  is_open_ = is_announced_ = false;
}

void Episode::withdraw(const Outlet& outlet) {
  if (is_announced_) tell(Notice::kWithdrawn, outlet);
  is_open_ = is_announced_ = false;
}

void Episode::close(const Rule& rule, const Outlet& outlet) {
  marked_ms_ >= rule.shortest_ms ? end(outlet) : withdraw(outlet);
}

void Episode::advance(bool is_marked, std::int64_t step, const Rule& rule, const Outlet& outlet) {
  const std::int64_t step_end_ms = (step + 1) * kStepMs;
  if (is_marked) {
    cover(step * kStepMs, step_end_ms);
    marked_ms_ += kStepMs;
    if (marked_ms_ >= rule.announce_ms) announce(outlet);
  } else if (step_end_ms - notice_.end_ms > rule.bridge_ms) {
    close(rule, outlet);
  }
}

void Episode::tell(Notice::Phase phase, const Outlet& outlet) const {
  Notice notice = notice_;
  notice.phase = phase, notice.party = outlet.party;
  notice.end_ms = std::min(notice.end_ms, outlet.end_ms);
  notice.start_ms = std::clamp<std::int64_t>(notice.start_ms, 0, notice.end_ms);
  outlet.observer.on_notice(notice);
}

}  // namespace voxgauge::call
