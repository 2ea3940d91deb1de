#include "api/rtp.h"

#include "api/handle.h"

namespace voxgauge::api {

void RtpParty::check_time(double time_s) const {
  constexpr double kLongestStepS = 1800;
  if (time_s >= 0 && time_s <= latest_s_ + kLongestStepS) return;
  throw Error(Error::Kind::kArgument,
              "the time is " + std::to_string(time_s) +
                  "; give seconds since the call began, at most 30 minutes after the last");
}

rtp::Format RtpParty::format_of(const rtp::Packet& packet) {
  using Role = rtp::Format::Role;
  constexpr int kPcmu = 0, kPcma = 8, kComfortNoise = 13, kFirstDynamic = 96;
  constexpr std::size_t kEventBytes = 4;
  const int type = packet.payload_type;
  if (type == kPcmu) return {Role::kAudio, kRateHz, &mu_law_};
  if (type == kPcma) return {Role::kAudio, kRateHz, &a_law_};
  if (type == kComfortNoise) return {Role::kComfortNoise};
  if (packet.payload.empty() || (type >= kFirstDynamic && packet.payload.size() <= kEventBytes))
    return {Role::kOther};
  throw Error(Error::Kind::kAudio, "payload type " + std::to_string(type) +
                                       " is not G.711; decode it yourself, and push its samples");
}

void RtpParty::push(Use& use, rtp::Bytes datagram, double arrival_s) {
  check_time(arrival_s);
  const std::optional<rtp::Packet> packet = rtp::parse(datagram);
  if (!packet) return;
  use_ = &use;
  receiver_.push(*packet, format_of(*packet), arrival_s);
  latest_s_ = std::max(latest_s_, arrival_s);
}

void RtpParty::advance(Use& use, double now_s) {
  check_time(now_s);
  use_ = &use;
  receiver_.advance(now_s);
  latest_s_ = std::max(latest_s_, now_s);
}

void RtpParty::finish(Use& use) {
  use_ = &use;
  receiver_.finish(latest_s_);
}

void RtpParty::on_sound(rtp::Sound sound, int) {
  if (!sound.empty()) use_->push(party_, {Encoding::kFloat, sound.data(), sound.size()});
}

void RtpParty::on_gap(double seconds, bool is_lost) { use_->gap(party_, seconds, is_lost); }

namespace {

void check_party(const Handle& handle, int party) {
  if (party < 0 || party >= handle.call.parties())
    throw Error(Error::Kind::kArgument, "there is no party " + std::to_string(party));
}

// The party's receiver, which is made on first use.
RtpParty& rtp_party(Use& use, int party, rtp::Depth depth = {}) {
  Handle& handle = use.held();
  check_party(handle, party);
  handle.call.check(party, {Encoding::kFloat, nullptr, 0});  // Throws if the call is over.
  if (handle.rates_hz[party] != RtpParty::kRateHz)
    throw Error(Error::Kind::kArgument, "a party that takes RTP must be at 8000 Hz");
  return handle.rtp_parties.try_emplace(party, party, depth).first->second;
}

}  // namespace
}  // namespace voxgauge::api

using namespace voxgauge;
using namespace voxgauge::api;

voxgauge_error voxgauge_call_push_rtp(voxgauge_call* call, int party, const void* packet,
                                      size_t size, double arrival_s) {
  return guarded([&] {
    constexpr std::size_t kMostDatagramBytes = 65535;
    Use use(call);
    const auto* bytes = &not_null(static_cast<const std::uint8_t*>(packet), "the packet");
    if (size > kMostDatagramBytes)
      throw Error(Error::Kind::kArgument, "the packet is larger than a UDP datagram can be");
    rtp_party(use, party).push(use, {bytes, size}, arrival_s);
  });
}

voxgauge_error voxgauge_call_advance_rtp(voxgauge_call* call, int party, double now_s) {
  return guarded([&] {
    Use use(call);
    rtp_party(use, party).advance(use, now_s);
  });
}

voxgauge_error voxgauge_call_set_jitter_buffer(voxgauge_call* call, int party, double least_ms,
                                               double most_ms) {
  return guarded([&] {
    Use use(call);
    if (use.held().rtp_parties.contains(party))
      throw Error(Error::Kind::kState, "a jitter buffer is set once, before the first packet");
    rtp_party(use, party, {least_ms, most_ms});
  });
}

voxgauge_error voxgauge_call_network(voxgauge_call* call, int party, voxgauge_network* network) {
  return guarded([&] {
    constexpr std::size_t kLeastNetwork = offsetof(voxgauge_network, burst_ratio) + sizeof(double);
    const Use use(call);
    check_party(use.held(), party);
    const auto found = use.held().rtp_parties.find(party);
    const rtp::Figures figures =
        found == use.held().rtp_parties.end() ? rtp::Figures() : found->second.figures();
    give({0, figures.ssrc, figures.packets, figures.lost, figures.late, figures.duplicated,
          figures.reordered, figures.mean_jitter_ms, figures.max_jitter_ms, figures.burst_ratio},
         sized(network, kLeastNetwork, "the network struct", "VOXGAUGE_NETWORK"));
  });
}
