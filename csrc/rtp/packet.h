// An RTP packet (RFC 3550, section 5.1).
#pragma once

#include <optional>

#include "rtp/bytes.h"

namespace voxgauge::rtp {

inline constexpr int kPayloadTypes = 128;

struct Packet {
  std::uint32_t ssrc, timestamp;
  std::uint16_t sequence;
  std::uint8_t payload_type;
  bool marker;
  Bytes payload;
};

// Nothing if the datagram is not RTP, such as RTCP, STUN, DTLS or ZRTP on the same port.
std::optional<Packet> parse(Bytes datagram);

}  // namespace voxgauge::rtp
