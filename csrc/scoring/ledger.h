// Keeps count of one party's events and findings, and passes them on to a listener.
#pragma once

#include <bitset>
#include <optional>

#include "scoring/score.h"

namespace voxgauge {

// Extends `event` by `piece`, if that is of its kind and follows it closely.
bool join(Event& event, const Event& piece);

class Ledger {
 public:
  explicit Ledger(int party) : party_(party) {}

  void tell(const Event& event, voxgauge_phase phase, Listener& listener);
  void tell(const Finding& finding, voxgauge_phase phase, Listener& listener);

  // Takes a piece of an event. Pieces of one kind come in order, and close ones are joined.
  void add_piece(const Event& piece, Listener& listener);
  // Ends the events that no piece from `time_ms` on could join.
  void advance(std::int64_t time_ms, Listener& listener);

  bool is_open(voxgauge_finding_code code) const { return open_findings_[code]; }
  // Fills in the score's event totals and findings.
  void report(Score& score) const;

 private:
  int party_;
  std::array<std::optional<Event>, kEvents.size()> growing_;
  std::bitset<kEvents.size()> begun_;
  EventTotals totals_{};
  FindingCodes open_findings_, ended_findings_;
};

}  // namespace voxgauge
