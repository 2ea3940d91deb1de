// Puts packets back in order, and decides which came too late to be played.
//
// A packet is late if it took longer than the fastest recent ones by more than the buffer's depth.
// Nobody is waiting to listen here, so each packet is held for longer than the depth. What arrives
// meanwhile tells a passing delay, whose packets are late, from a lasting one, which a phone would
// follow; and a new sender from a stray one.
#pragma once

#include <vector>

#include "rtp/statistics.h"

namespace voxgauge::rtp {

// A fixed buffer has both the same.
struct Depth {
  static constexpr double kLimitMs = 1000;

  // A deeper one would not leave a call within the 150 ms of delay that ITU-T G.114 advises.
  double least_ms = 60, most_ms = 120;
};

struct Arrival {
  Place place;
  Format format;
  bool marker;
  double arrival_s;
  std::vector<std::uint8_t> payload;

  double media_s() const { return double(place.timestamp) / format.clock_hz; }
  double transit_s() const { return arrival_s - media_s(); }
};

// A packet as it leaves the buffer.
struct Turn {
  const Arrival& packet;  // It lasts until the next push.
  double due_s;           // When it would have arrived, had it been among the fastest.
  std::int64_t missing;   // Sequence numbers between the previous packet and this one.
  bool is_late;
  bool is_realigned;  // Its timestamp does not follow from those before it.
};

class JitterBuffer {
 public:
  explicit JitterBuffer(Depth depth);

  // Needs a buffer that is not full. False if the packet's turn has already gone.
  bool push(const Packet& packet, const Place& place, const Format& format, double arrival_s);
  // Whether a packet must leave, because it has been held long enough or the buffer is full.
  bool is_due(double now_s) const;
  // Takes the first packet. Nothing if it is from a source that intrudes on the one being played.
  std::optional<Turn> pop();

  bool is_empty() const { return count_ == 0; }
  double hold_s() const { return hold_s_; }

 private:
  static constexpr std::size_t kCapacity = 256;

  Arrival& at(std::size_t n) { return ring_[(first_ + n) % kCapacity]; }
  const Arrival& at(std::size_t n) const { return ring_[(first_ + n) % kCapacity]; }
  bool intrudes(const Arrival& packet) const;
  double fastest_transit_s(const Arrival& packet) const;
  void judge(Turn& turn);

  double least_s_, most_s_, hold_s_;
  std::vector<Arrival> ring_;
  std::size_t first_ = 0, count_ = 0;

  std::int64_t source_ = 0, sequence_ = 0;  // Of the last packet to leave.
  int clock_hz_ = 0;                        // Zero until the source has sent audio.
  double fastest_s_ = 0, depth_s_, judged_s_ = 0;
};

}  // namespace voxgauge::rtp
