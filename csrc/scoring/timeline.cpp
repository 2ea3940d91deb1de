#include "scoring/timeline.h"

#include <algorithm>

namespace voxgauge {
namespace {

// Pieces this close are one event. Dropouts arrive whole.
std::int64_t reach_ms(const Event& event) {
  switch (event.kind) {
    case Event::kMusic:
      return event.end_ms + 2000;
    case Event::kClipping:
      return event.end_ms + 300;
    case Event::kTone:
    case Event::kConcealedLoss:
      return event.end_ms + 80;
    default:
      return -1;
  }
}

}  // namespace

void Timeline::add(const Event& event, Listener& listener) {
  std::optional<Event>& open = open_[event.kind];
  if (open && event.start_ms <= reach_ms(*open)) {
    open->end_ms = std::max(open->end_ms, event.end_ms);
    return;
  }
  if (open) listener.on_event(*open);
  open = event;
}

void Timeline::advance(std::int64_t time_ms, Listener& listener) {
  for (std::optional<Event>& open : open_) {
    if (!open || time_ms <= reach_ms(*open)) continue;
    listener.on_event(*open);
    open.reset();
  }
}

}  // namespace voxgauge
