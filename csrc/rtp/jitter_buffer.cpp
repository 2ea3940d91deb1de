#include "rtp/jitter_buffer.h"

#include <string>
#include <utility>

#include "base/error.h"

namespace voxgauge::rtp {
namespace {

constexpr double kLeastHoldS = 0.5;
constexpr double kLongestPacketS = 0.12;
// A new source takes over if the old one falls silent within this time.
constexpr double kHandoverS = 0.1;
// The fastest transit is forgotten at this rate, which outruns the drift between two clocks.
constexpr double kDriftPerS = 0.0005;
// An adaptive buffer aims this far above the slowest packet. It gains at most a step for each
// packet, since a phone must make up the sound that fills the time gained, and it shrinks slowly.
constexpr double kMarginS = 0.02, kGrowthStepS = 0.02, kShrinkPerS = 0.002;

}  // namespace

JitterBuffer::JitterBuffer(Depth depth)
    : least_s_(depth.least_ms / 1000),
      most_s_(depth.most_ms / 1000),
      hold_s_(std::max(kLeastHoldS, most_s_ + kHandoverS)),
      ring_(kCapacity),
      depth_s_(least_s_) {
  if (!(0 <= depth.least_ms && depth.least_ms <= depth.most_ms &&
        depth.most_ms <= Depth::kLimitMs)) {
    throw Error(Error::Kind::kArgument,
                "a jitter buffer's depths must be in order, and from 0 to " +
                    std::to_string(int(Depth::kLimitMs)) + " ms");
  }
}

bool JitterBuffer::push(const Packet& packet, const Place& place, const Format& format,
                        double arrival_s) {
  if (place.source == source_ && place.sequence <= sequence_) return false;
  Arrival& slot = at(count_);
  slot.place = place;
  slot.format = format;
  slot.marker = packet.marker;
  slot.arrival_s = arrival_s;
  slot.payload.assign(packet.payload.begin(), packet.payload.end());

  // It goes before every later packet of its own source.
  std::size_t position = count_;
  for (std::size_t n = count_; n-- > 0;) {
    if (at(n).place.source != place.source) continue;
    if (at(n).place.sequence < place.sequence) break;
    position = n;
  }
  for (std::size_t n = count_++; n > position; --n) std::swap(at(n), at(n - 1));
  return true;
}

bool JitterBuffer::is_due(double now_s) const {
  return count_ == kCapacity || (count_ && now_s - at(0).arrival_s >= hold_s_);
}

bool JitterBuffer::intrudes(const Arrival& packet) const {
  if (packet.place.source == source_) return false;
  for (std::size_t n = count_; n-- > 0;) {
    const Arrival& other = at(n);
    if (other.place.source == source_ && other.format.role == Format::Role::kAudio)
      return other.arrival_s > packet.arrival_s + kHandoverS;
  }
  return false;
}

// Of a packet that has just left and those that follow it, up to any jump in their timestamps.
double JitterBuffer::fastest_transit_s(const Arrival& packet) const {
  double fastest_s = packet.transit_s();
  const Arrival* previous = &packet;
  for (std::size_t n = 0; n < count_; ++n) {
    const Arrival& next = at(n);
    if (next.place.source != source_ || next.format.role == Format::Role::kOther) continue;
    const double step_s = next.media_s() - previous->media_s();
    const double most_s = kLongestPacketS * (next.place.sequence - previous->place.sequence) +
                          std::max(next.arrival_s - previous->arrival_s, 0.);
    if (next.format.clock_hz != clock_hz_ || step_s <= 0 || step_s > most_s) break;
    fastest_s = std::min(fastest_s, next.transit_s());
    previous = &next;
  }
  return fastest_s;
}

void JitterBuffer::judge(Turn& turn) {
  const Arrival& packet = turn.packet;
  const double transit_s = packet.transit_s();
  const double passed_s = std::max(packet.arrival_s - judged_s_, 0.);
  judged_s_ += passed_s;
  fastest_s_ = std::min(fastest_s_ + kDriftPerS * passed_s, transit_s);
  depth_s_ = std::max(depth_s_ - kShrinkPerS * passed_s, least_s_);

  turn.is_realigned = std::exchange(clock_hz_, packet.format.clock_hz) != packet.format.clock_hz;
  if (turn.is_realigned || transit_s > fastest_s_ + depth_s_) {
    const double coming_s = fastest_transit_s(packet);
    turn.is_realigned |= coming_s > fastest_s_ + depth_s_;
    // A phone plays the packet that it starts from, even if a flood of faster ones follows.
    if (turn.is_realigned) fastest_s_ = std::max(coming_s, transit_s - most_s_);
  }

  const double delay_s = transit_s - fastest_s_;
  const double wanted_s = std::clamp(delay_s + kMarginS, depth_s_, std::max(most_s_, depth_s_));
  // Before a talk spurt, a phone can wait longer without anyone hearing it.
  if (turn.is_realigned || packet.marker) depth_s_ = wanted_s;
  turn.is_late = !turn.is_realigned && delay_s > depth_s_;
  depth_s_ = std::min(wanted_s, depth_s_ + kGrowthStepS);
  turn.due_s = packet.media_s() + fastest_s_;
}

std::optional<Turn> JitterBuffer::pop() {
  const Arrival& packet = at(0);
  first_ = (first_ + 1) % kCapacity;
  --count_;
  if (intrudes(packet)) return {};
  if (std::exchange(source_, packet.place.source) != packet.place.source) {
    sequence_ = packet.place.sequence - 1;
    clock_hz_ = 0;
  }
  const std::int64_t step = packet.place.sequence - std::exchange(sequence_, packet.place.sequence);
  Turn turn{packet, packet.arrival_s, std::max<std::int64_t>(step - 1, 0), false, false};
  if (packet.format.role != Format::Role::kOther) judge(turn);
  return turn;
}

}  // namespace voxgauge::rtp
