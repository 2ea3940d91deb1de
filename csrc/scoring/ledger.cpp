#include "scoring/ledger.h"

#include <algorithm>

namespace voxgauge {
namespace {

constexpr std::int64_t kLongEventMs = 1000;

// Pieces this close are one event. Dropouts arrive whole.
std::int64_t reach_ms(const Event& event) {
  switch (event.kind) {
    case VOXGAUGE_MUSIC:
      return event.end_ms + 2000;
    case VOXGAUGE_CLIPPING:
      return event.end_ms + 300;
    case VOXGAUGE_TONE:
    case VOXGAUGE_CONCEALED_LOSS:
      return event.end_ms + 80;
    default:
      return -1;
  }
}

}  // namespace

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
  if (event && piece.start_ms <= reach_ms(*event)) {
    event->end_ms = std::max(event->end_ms, piece.end_ms);
    return;
  }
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
