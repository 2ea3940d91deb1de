#include "scoring/ledger.h"

#include <algorithm>

namespace voxgauge {
namespace {

constexpr std::int64_t kLongEventMs = 1000;

// A piece that starts by this time is part of the event.
std::int64_t reach_ms(const Event& event) {
  return event.end_ms + (event.kind == VOXGAUGE_CLIPPING ? 300 : 80);
}

}  // namespace

bool join(Event& event, const Event& piece) {
  if (piece.kind != event.kind || piece.start_ms > reach_ms(event)) return false;
  event.end_ms = std::max(event.end_ms, piece.end_ms);
  return true;
}

void Ledger::tell(const Event& event, voxgauge_phase phase, Listener& listener) {
  begun_[event.kind] = phase == VOXGAUGE_BEGAN;
  if (phase == VOXGAUGE_ENDED) {
    totals_[event.kind].count += 1;
    totals_[event.kind].total_ms += event.end_ms - event.start_ms;
  }
  listener.on_event(party_, event, phase);
}

void Ledger::tell(const Finding& finding, voxgauge_phase phase, Listener& listener) {
  open_findings_[finding.code] = phase == VOXGAUGE_BEGAN;
  if (phase == VOXGAUGE_ENDED) ended_findings_.set(finding.code);
  listener.on_finding(party_, finding, phase);
}

void Ledger::add_piece(const Event& piece, Listener& listener) {
  std::optional<Event>& event = growing_[piece.kind];
  if (event && join(*event, piece)) return;
  if (event) tell(*event, VOXGAUGE_ENDED, listener);
  event = piece;
}

void Ledger::advance(std::int64_t time_ms, Listener& listener) {
  for (std::optional<Event>& event : growing_) {
    if (!event) continue;
    if (time_ms > reach_ms(*event)) {
      tell(*event, VOXGAUGE_ENDED, listener);
      event.reset();
    } else if (!begun_[event->kind] && event->end_ms - event->start_ms >= kLongEventMs) {
      tell(*event, VOXGAUGE_BEGAN, listener);
    }
  }
}

void Ledger::report(Score& score) const {
  score.events = totals_;
  score.findings = open_findings_ | ended_findings_;
}

}  // namespace voxgauge
