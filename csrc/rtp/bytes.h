// Reads numbers from bytes that came off a network. Nothing here can read past the end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace voxgauge::rtp {

using Bytes = std::span<const std::uint8_t>;

// What follows the first `count` bytes, which is nothing if there are fewer.
inline Bytes after(Bytes bytes, std::size_t count) {
  return bytes.subspan(std::min(count, bytes.size()));
}

inline Bytes at_most(Bytes bytes, std::size_t count) {
  return bytes.first(std::min(count, bytes.size()));
}

// These are in network byte order, and are zero past the end.
inline std::uint8_t read8(Bytes bytes, std::size_t at) { return at < bytes.size() ? bytes[at] : 0; }

inline std::uint16_t read16(Bytes bytes, std::size_t at) {
  return at + 2 <= bytes.size() ? bytes[at] << 8 | bytes[at + 1] : 0;
}

inline std::uint32_t read32(Bytes bytes, std::size_t at) {
  return at + 4 <= bytes.size() ? std::uint32_t(read16(bytes, at)) << 16 | read16(bytes, at + 2)
                                : 0;
}

}  // namespace voxgauge::rtp
