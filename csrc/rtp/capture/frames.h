// Finds the UDP datagram in a captured frame, under any tags and tunnels.
#pragma once

#include <array>

#include "rtp/bytes.h"

namespace voxgauge::rtp {

struct Endpoint {
  std::array<std::uint8_t, 16> address;  // IPv4 is mapped into IPv6, as ::ffff:a.b.c.d.
  std::uint16_t port;

  bool operator==(const Endpoint&) const = default;
};

struct Contents {
  enum class Kind {
    kNothing,
    kUnknownLink,
    kDatagram,  // `bytes` is its payload.
    kPart  // `bytes` is an IP packet that may be part of a message: a fragment, or text on TCP.
  };

  Kind kind = Kind::kNothing;
  Bytes bytes{};
  Endpoint source{}, destination{};
  bool is_cut = false;  // The capture kept only the start of the datagram.
};

// `link_type` is one of tcpdump's LINKTYPE_ values.
Contents dissect(int link_type, Bytes frame);

}  // namespace voxgauge::rtp
