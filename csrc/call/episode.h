// An event or a finding that lasts: it opens, may be announced, and ends or is withdrawn.
#pragma once

#include <algorithm>

#include "call/judgement.h"

namespace voxgauge::call {

// Where one party's notices go.
struct Outlet {
  Observer& observer;
  int party;
  std::int64_t end_ms;  // Of the call, once that is known. No notice goes beyond it.
};

class Episode {
 public:
  // For an episode that is made of marked steps.
  struct Rule {
    int bridge_ms;    // Marks this close are one episode.
    int shortest_ms;  // With fewer marks than this, it is dropped.
    int announce_ms;  // With this many, it is told before it ends.
  };

  explicit Episode(Notice::Kind kind) : notice_{kind, Notice::kBegan, 0, 0, 0} {}

  bool is_open() const { return is_open_; }
  bool is_announced() const { return is_announced_; }
  std::int64_t start_ms() const { return notice_.start_ms; }
  std::int64_t end_ms() const { return notice_.end_ms; }

  // Opens it, or makes it longer.
  void cover(std::int64_t start_ms, std::int64_t end_ms);
  void set_values(float first, float second = NAN);
  // These do nothing unless it is open, and announce() acts once.
  void announce(const Outlet& outlet);
  void end(const Outlet& outlet);
  void withdraw(const Outlet& outlet);

  // Takes every step in turn.
  void follow(bool is_marked, std::int64_t step, const Rule& rule, const Outlet& outlet) {
    if (is_marked || is_open_) advance(is_marked, step, rule, outlet);
  }
  // Ends it, or drops it if it is too short for the rule.
  void close(const Rule& rule, const Outlet& outlet);

 private:
  void advance(bool is_marked, std::int64_t step, const Rule& rule, const Outlet& outlet);
  void tell(Notice::Phase phase, const Outlet& outlet) const;

  Notice notice_;
  std::int64_t marked_ms_ = 0;
  bool is_open_ = false, is_announced_ = false;
};

}  // namespace voxgauge::call
