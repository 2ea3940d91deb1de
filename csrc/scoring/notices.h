// What happens to a party during a call, with its time, and who is told.
#pragma once

#include <array>
#include <cstdint>

#include "base/catalogue.h"

namespace voxgauge {

struct Score;

struct Event {
  voxgauge_event_kind kind;
  std::int64_t start_ms, end_ms;
};

struct Finding {
  using Text = std::array<char, 160>;

  voxgauge_finding_code code;
  std::int64_t start_ms, end_ms;
  // For its text in the catalogue.
  std::array<double, 2> values{};
  const char* detail = "";

  Text text(int party) const;
};

class Listener {
 public:
  // A long event comes when it begins. Every event comes whole once it is over, before the window
  // with which that became known.
  virtual void on_event(int party, const Event& event, voxgauge_phase phase) = 0;
  // A party has at most one finding of each code open.
  virtual void on_finding(int party, const Finding& finding, voxgauge_phase phase) = 0;
  virtual void on_window(int party, const Score& window) = 0;

 protected:
  ~Listener() = default;
};

}  // namespace voxgauge
