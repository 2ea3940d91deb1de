// Walks the packet records of pcap and pcapng, which are nearly all of a capture's bytes. The
// file's header, and the blocks that describe its interfaces, are left to the caller.
#pragma once

#include "rtp/capture/sorter.h"

namespace voxgauge::rtp {

// Far above the 256 KiB that tcpdump and Wireshark keep of a frame.
inline constexpr std::size_t kMostRecordBytes = 1 << 24;

struct Interface {
  int link_type;
  double tick_s, offset_s;
};

struct Layout {
  bool is_pcapng, is_big_endian;
  std::size_t record_header_bytes;  // Of pcap.
  std::vector<Interface> interfaces;
};

struct Progress {
  enum class Stop { kNeedsMore, kDescription, kDamage };

  std::size_t bytes;  // Of the whole records that were taken.
  Stop stop;
};

// kDescription means that a pcapng section header or interface description comes next.
Progress read_records(Bytes data, const Layout& layout, Sorter& sorter);

}  // namespace voxgauge::rtp
