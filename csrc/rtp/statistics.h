// Counts the packets of one direction of a call, and estimates their jitter (RFC 3550, appendix A).
#pragma once

#include <array>
#include <bitset>

#include "rtp/format.h"
#include "rtp/packet.h"

namespace voxgauge::rtp {

struct Figures {
  std::uint32_t ssrc = 0;  // Of the source that sent the most.
  std::int64_t packets = 0, lost = 0, duplicated = 0, reordered = 0, late = 0;
  double mean_jitter_ms = 0, max_jitter_ms = 0;
  double burst_ratio = 1;  // BurstR of ITU-T G.107, over lost and late packets.
};

// Where a packet belongs. The numbers go on counting where the packet's own wrap around.
struct Place {
  std::int64_t source;  // A new one begins when the SSRC changes or the sequence starts afresh.
  std::int64_t sequence, timestamp;
  double jitter_ms;
};

class Statistics {
 public:
  // Nothing for a duplicate.
  std::optional<Place> count(const Packet& packet, const Format& format, double arrival_s);
  // All but `late` and `burst_ratio`, which the jitter buffer decides.
  const Figures& figures() const { return figures_; }

 private:
  // RFC 3550 suggests 100 and 3000. The first is wider here, since a queue can hold seconds.
  static constexpr int kMaxMisorder = 128, kMaxDropout = 3000;

  struct Source {
    std::int64_t id = 0, packets = 0;
    std::uint32_t ssrc = 0;
    std::int64_t lowest = 0, highest = 0;
    std::bitset<kMaxMisorder> seen;  // Bit n is for the sequence number `highest - n`.
    std::int64_t timestamp = 0;      // The highest.
    double arrival_s = 0;

    int clock_hz = 0;
    double transit_s = 0, jitter_s = 0;
    bool was_audio = false, was_marked = false;
  };

  static std::optional<int> step_from(const Source& source, const Packet& packet,
                                      const Format& format, double arrival_s);
  void estimate_jitter(Source& source, const Packet& packet, const Format& format,
                       double transit_s);

  std::array<Source, 8> sources_;  // The latest to send comes first.
  std::int64_t sources_begun_ = 0, most_packets_ = 0, jitter_count_ = 0;
  Figures figures_;
};

}  // namespace voxgauge::rtp
