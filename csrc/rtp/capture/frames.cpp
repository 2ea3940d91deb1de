#include "rtp/capture/frames.h"

namespace voxgauge::rtp {
namespace {

// What a layer says it carries. These are EtherTypes, but for the last three.
enum Protocol : int {
  kIpv4 = 0x0800,
  kEthernet = 0x6558,
  kErspan3 = 0x22eb,
  kVlan = 0x8100,
  kIpv6 = 0x86dd,
  kMpls = 0x8847,
  kPppoe = 0x8864,
  kProviderVlan = 0x88a8,
  kErspan2 = 0x88be,
  kDoubleVlan = 0x9100,
  kAnyIp = 0x10000,
  kUnknownLink,
  kNone
};

struct Layer {
  int protocol;
  Bytes bytes{};
};

Layer link_layer(int link_type, Bytes frame) {
  switch (link_type) {
    case 1:
      return {kEthernet, frame};
    case 0:    // BSD's loopback, whose address family differs from system to system.
    case 108:  // OpenBSD's.
      return {kAnyIp, after(frame, 4)};
    case 12:  // Raw IP has had all these numbers.
    case 14:
    case 101:
    case 228:
    case 229:
      return {kAnyIp, frame};
    case 113:  // Linux cooked.
      return {read16(frame, 14), after(frame, 16)};
    case 276:  // Linux cooked, version 2.
      return {read16(frame, 0), after(frame, 20)};
    default:
      return {kUnknownLink};
  }
}

Layer inside_gre(Bytes gre) {
  constexpr int kHasChecksum = 0x80, kHasKey = 0x20, kHasSequence = 0x10;
  const int flags = read8(gre, 0), protocol = read16(gre, 2);
  const int words = 1 + !!(flags & kHasChecksum) + !!(flags & kHasKey) + !!(flags & kHasSequence);
  const bool is_erspan1 = protocol == kErspan2 && !(flags & kHasSequence);  // It has no header.
  return {is_erspan1 ? kEthernet : protocol, after(gre, 4 * words)};
}

// The tunnels of mobile networks and of traffic mirrors in the cloud.
Layer inside_udp(int port, Bytes payload) {
  constexpr int kGtpPort = 2152, kGtpData = 255, kVxlanPort = 4789, kVxlanFlags = 0x08;
  const int flags = read8(payload, 0);
  if (port == kVxlanPort && flags == kVxlanFlags) return {kEthernet, after(payload, 8)};
  if (port != kGtpPort || flags >> 4 != 3 || read8(payload, 1) != kGtpData) return {kNone};
  std::size_t size = flags & 7 ? 12 : 8;
  while (flags & 4 && read8(payload, size - 1) && read8(payload, size)) size += 4 * payload[size];
  return {kAnyIp, after(payload, size)};
}

bool starts_as_text(Bytes payload) {
  const auto is_text = [](int c) { return (c >= ' ' && c < 127) || c == '\r' || c == '\n'; };
  return !payload.empty() && std::ranges::all_of(at_most(payload, 8), is_text);
}

// Fills in `found`, or returns the layer that is tunnelled in the packet.
Layer inside_ip(Bytes packet, Contents& found) {
  constexpr int kHopOptions = 0, kIpInIp = 4, kTcp = 6, kUdp = 17, kIpv6InIp = 41, kRouting = 43,
                kFragment = 44, kGre = 47, kDestinationOptions = 60;
  const int version = read8(packet, 0) >> 4;
  std::size_t header = version == 4 ? 4 * (packet[0] & 15) : 40;
  if ((version != 4 && version != 6) || header < 20 || packet.size() < header) return {kNone};

  // A length of zero is left by a network card that does the segmenting itself.
  if (const std::size_t length = read16(packet, version == 4 ? 2 : 4))
    packet = at_most(packet, std::max(header, version == 4 ? length : header + length));
  int protocol = packet[version == 4 ? 9 : 6];
  while (version == 6 && header < packet.size() &&
         (protocol == kHopOptions || protocol == kRouting || protocol == kDestinationOptions)) {
    protocol = packet[header];
    header += 8 + 8 * read8(packet, header + 1);
  }
  const Bytes inside = after(packet, header);
  const bool is_fragment = version == 4 ? read16(packet, 6) & 0x3fff : protocol == kFragment;
  if (is_fragment ||
      (protocol == kTcp && starts_as_text(after(inside, 4 * (read8(inside, 12) >> 4))))) {
    found = {Contents::Kind::kPart, packet};
    return {kNone};
  }
  if (protocol == kIpInIp || protocol == kIpv6InIp) return {kAnyIp, inside};
  if (protocol == kGre) return inside_gre(inside);
  const std::size_t length = read16(inside, 4);
  if (protocol != kUdp || inside.size() < 8 || length < 8) return {kNone};

  const Bytes payload = after(at_most(inside, length), 8);
  if (const Layer tunnelled = inside_udp(read16(inside, 2), payload); tunnelled.protocol != kNone)
    return tunnelled;
  const auto endpoint = [&](int side) {
    Endpoint end{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}, read16(inside, 2 * side)};
    const Bytes address =
        version == 4 ? packet.subspan(12 + 4 * side, 4) : packet.subspan(8 + 16 * side, 16);
    std::ranges::copy(address, end.address.end() - address.size());
    return end;
  };
  found = {Contents::Kind::kDatagram, payload, endpoint(0), endpoint(1), inside.size() < length};
  return {kNone};
}

Layer inside(const Layer& layer, Contents& found) {
  const Bytes bytes = layer.bytes;
  switch (layer.protocol) {
    case kEthernet:
      return {read16(bytes, 12), after(bytes, 14)};
    case kVlan:
    case kProviderVlan:
    case kDoubleVlan:
      return {read16(bytes, 2), after(bytes, 4)};
    case kMpls:
      return {read8(bytes, 2) & 1 ? kAnyIp : kMpls, after(bytes, 4)};
    case kPppoe: {
      constexpr int kPppIpv4 = 0x21, kPppIpv6 = 0x57;
      const int protocol = read16(bytes, 6);
      return {protocol == kPppIpv4 || protocol == kPppIpv6 ? kAnyIp : kNone, after(bytes, 8)};
    }
    case kErspan2:
      return {kEthernet, after(bytes, 8)};
    case kErspan3:
      return {kEthernet, after(bytes, read8(bytes, 11) & 1 ? 20 : 12)};
    case kIpv4:
    case kIpv6:
    case kAnyIp:
      return inside_ip(bytes, found);
    case kUnknownLink:
      found.kind = Contents::Kind::kUnknownLink;
      [[fallthrough]];
    default:
      return {kNone};
  }
}

}  // namespace

Contents dissect(int link_type, Bytes frame) {
  constexpr int kMostLayers = 24;
  Contents found;
  Layer layer = link_layer(link_type, frame);
  for (int n = 0; n < kMostLayers && layer.protocol != kNone; ++n) layer = inside(layer, found);
  return found;
}

}  // namespace voxgauge::rtp
