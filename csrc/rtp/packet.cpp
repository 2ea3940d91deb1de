#include "rtp/packet.h"

namespace voxgauge::rtp {

std::optional<Packet> parse(Bytes datagram) {
  constexpr std::size_t kHeaderBytes = 12;
  constexpr int kVersion = 2, kPadded = 0x20, kExtended = 0x10;
  constexpr int kFirstRtcpType = 192, kLastRtcpType = 223;  // RFC 5761, section 4.
  if (datagram.size() < kHeaderBytes || datagram[0] >> 6 != kVersion) return {};
  if (datagram[1] >= kFirstRtcpType && datagram[1] <= kLastRtcpType) return {};

  const int contributors = datagram[0] & 15;
  Bytes payload = after(datagram, kHeaderBytes + 4 * contributors);
  if (datagram[0] & kExtended) payload = after(payload, 4 + 4 * read16(payload, 2));
  // The count of padding is unreadable in SRTP, whose packets must still be counted.
  if (datagram[0] & kPadded && datagram.back() <= payload.size())
    payload = payload.first(payload.size() - datagram.back());
  return Packet{.ssrc = read32(datagram, 8),
                .timestamp = read32(datagram, 4),
                .sequence = read16(datagram, 2),
                .payload_type = std::uint8_t(datagram[1] & 127),
                .marker = datagram[1] > 127,
                .payload = payload};
}

}  // namespace voxgauge::rtp
