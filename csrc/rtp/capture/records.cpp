#include "rtp/capture/records.h"

namespace voxgauge::rtp {
namespace {

using Stop = Progress::Stop;

std::uint32_t word(Bytes data, std::size_t at, const Layout& layout) {
  return layout.is_big_endian ? read32(data, at) : __builtin_bswap32(read32(data, at));
}

// Each of these takes the record at the start of `data`. It stops only if it takes no bytes.
Progress read_pcap(Bytes data, const Layout& layout, Sorter& sorter) {
  constexpr std::size_t kMostFrameBytes = 1 << 19;
  const Interface& interface = layout.interfaces.at(0);
  const std::size_t header = layout.record_header_bytes, size = word(data, 8, layout);
  if (data.size() < header) return {0, Stop::kNeedsMore};
  // Nothing marks where a record starts, so only an impossible header shows damage.
  const double fraction_s = word(data, 4, layout) * interface.tick_s;
  if (size > kMostFrameBytes || fraction_s > 2 || (size == 0 && word(data, 12, layout) == 0))
    return {0, Stop::kDamage};
  if (data.size() < header + size) return {0, Stop::kNeedsMore};
  sorter.push(word(data, 0, layout) + fraction_s, interface.link_type, data.subspan(header, size));
  return {header + size, {}};
}

Progress read_pcapng(Bytes data, const Layout& layout, Sorter& sorter) {
  constexpr std::uint32_t kSection = 0x0a0d0d0a, kInterface = 1, kOldPacket = 2, kPacket = 6;
  constexpr std::size_t kLeastBlockBytes = 12, kFrameOffset = 28;
  if (data.size() < kLeastBlockBytes) return {0, Stop::kNeedsMore};
  const std::uint32_t type = word(data, 0, layout);
  if (type == kSection || type == kInterface) return {0, Stop::kDescription};
  const std::size_t size = word(data, 4, layout);
  if (size < kLeastBlockBytes || size > kMostRecordBytes) return {0, Stop::kDamage};
  if (data.size() < size) return {0, Stop::kNeedsMore};
  if (word(data, size - 4, layout) != size) return {0, Stop::kDamage};
  if (type != kPacket && type != kOldPacket) return {size, {}};

  std::size_t index = word(data, 8, layout);
  if (type == kOldPacket) index = layout.is_big_endian ? index >> 16 : index & 0xffff;
  const std::size_t frame_size = word(data, 20, layout);
  if (index >= layout.interfaces.size() || kFrameOffset + frame_size > size)
    return {0, Stop::kDamage};
  const Interface& interface = layout.interfaces[index];
  const std::uint64_t ticks = std::uint64_t(word(data, 12, layout)) << 32 | word(data, 16, layout);
  sorter.push(interface.offset_s + ticks * interface.tick_s, interface.link_type,
              data.subspan(kFrameOffset, frame_size));
  return {size, {}};
}

}  // namespace

Progress read_records(Bytes data, const Layout& layout, Sorter& sorter) {
  const auto read = layout.is_pcapng ? read_pcapng : read_pcap;
  for (std::size_t taken = 0;;) {
    const Progress record = read(data.subspan(taken), layout, sorter);
    if (record.bytes == 0) return {taken, record.stop};
    taken += record.bytes;
  }
}

}  // namespace voxgauge::rtp
