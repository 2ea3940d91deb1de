#include "rtp/statistics.h"

#include <cmath>
#include <utility>

namespace voxgauge::rtp {
namespace {

std::int32_t ticks_since(std::int64_t timestamp, const Packet& packet) {
  return std::int32_t(packet.timestamp - std::uint32_t(timestamp));
}

}  // namespace

// How far the packet is ahead of the source's highest, if it is part of the same sequence.
std::optional<int> Statistics::step_from(const Source& source, const Packet& packet,
                                         const Format& format, double arrival_s) {
  if (!source.id || source.ssrc != packet.ssrc) return {};
  const int ahead = std::uint16_t(packet.sequence - source.highest), behind = 0x10000 - ahead;
  const std::int32_t ticks = ticks_since(source.timestamp, packet);
  if (ahead == 0 || behind < kMaxMisorder) {
    // An old number on newer audio is no latecomer: the sender has numbered afresh.
    if (format.role == Format::Role::kAudio && source.was_audio && ticks > 0) return {};
    return ahead ? -behind : 0;
  }
  if (ahead < kMaxDropout) return ahead;
  // A longer leap is an outage only if that many packets had time to pass.
  constexpr double kShortestPacketS = 0.009;
  const double passed_s = std::min(arrival_s - source.arrival_s, double(ticks) / format.clock_hz);
  return passed_s > ahead * kShortestPacketS ? std::optional(ahead) : std::nullopt;
}

std::optional<Place> Statistics::count(const Packet& packet, const Format& format,
                                       double arrival_s) {
  ++figures_.packets;
  std::optional<int> step;
  auto found = sources_.begin();
  while (!(step = step_from(*found, packet, format, arrival_s)) && found + 1 != sources_.end())
    ++found;
  std::rotate(sources_.begin(), found, found + 1);
  Source& source = sources_.front();
  if (!step) {
    source = {};
    source.id = ++sources_begun_;
    source.ssrc = packet.ssrc;
    source.lowest = packet.sequence;
    source.highest = source.lowest - 1;
    source.timestamp = packet.timestamp;
    step = 1;
  }
  if (++source.packets > most_packets_) most_packets_ = source.packets, figures_.ssrc = packet.ssrc;

  const std::int64_t sequence = source.highest + *step;
  const std::int64_t timestamp = source.timestamp + ticks_since(source.timestamp, packet);
  if (*step > 0) {
    figures_.lost += *step - 1;
    source.seen <<= *step;
    source.seen[0] = true;
    source.highest = sequence;
    source.arrival_s = arrival_s;
    if (format.role != Format::Role::kOther) source.timestamp = timestamp;
  } else if (source.seen[-*step]) {
    ++figures_.duplicated;
    return {};
  } else {
    source.seen[-*step] = true;
    ++figures_.reordered;
    figures_.lost += sequence < source.lowest ? source.lowest - sequence - 1 : -1;
    source.lowest = std::min(source.lowest, sequence);
  }
  estimate_jitter(source, packet, format, arrival_s - double(timestamp) / format.clock_hz);
  if (*step > 0) source.was_audio = format.role == Format::Role::kAudio;
  return Place{source.id, sequence, timestamp, 1000 * source.jitter_s};
}

void Statistics::estimate_jitter(Source& source, const Packet& packet, const Format& format,
                                 double transit_s) {
  // A change this large is a jump of the sender's timestamps, and no network's doing.
  constexpr double kTimestampJumpS = 3, kGain = 1. / 16;
  // All packets of a telephone event bear the time at which it began.
  if (format.role == Format::Role::kOther) return;
  const double change_s = std::abs(transit_s - source.transit_s);
  const bool is_comparable = source.clock_hz == format.clock_hz && change_s < kTimestampJumpS;
  source.clock_hz = format.clock_hz;
  source.transit_s = transit_s;
  if (!is_comparable) return;
  source.jitter_s += kGain * (change_s - source.jitter_s);
  // As in Wireshark, the edges of a pause are left out of the mean and the maximum. Some senders
  // mark every packet, though, and not only the first after a pause.
  const bool was_marked = std::exchange(source.was_marked, packet.marker);
  if ((packet.marker && !was_marked) || format.role != Format::Role::kAudio) return;
  const double jitter_ms = 1000 * source.jitter_s;
  figures_.mean_jitter_ms += (jitter_ms - figures_.mean_jitter_ms) / ++jitter_count_;
  figures_.max_jitter_ms = std::max(figures_.max_jitter_ms, jitter_ms);
}

}  // namespace voxgauge::rtp
