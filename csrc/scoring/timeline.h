// Passes a stream's windows and events on, joining the pieces of an event into one.
#pragma once

#include <optional>

#include "inspection/event.h"
#include "scoring/score.h"

namespace voxgauge {

class Listener {
 public:
  // An event comes once it is over, before the window in which that became known.
  virtual void on_event(const Event& event) = 0;
  virtual void on_window(const Score& window) = 0;

 protected:
  ~Listener() = default;
};

class Timeline {
 public:
  // Events of one kind come in order.
  void add(const Event& event, Listener& listener);
  // Lets go of the events that nothing from `time_ms` on could join.
  void advance(std::int64_t time_ms, Listener& listener);

 private:
  std::array<std::optional<Event>, Event::kNames.size()> open_;
};

}  // namespace voxgauge
