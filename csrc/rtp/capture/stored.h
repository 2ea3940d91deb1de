// How a stream's packets are kept until its call has ended: end to end, in blocks of whole packets.
#pragma once

#include <cstring>
#include <functional>
#include <vector>

#include "rtp/packet.h"

namespace voxgauge::rtp {

using Block = std::vector<std::uint8_t>;

struct StoredHeader {
  double arrival_s;
  std::uint32_t size, is_cut;
};

inline void store(Block& block, double arrival_s, Bytes datagram, bool is_cut) {
  const StoredHeader header{arrival_s, std::uint32_t(datagram.size()), is_cut};
  const std::size_t start = block.size();
  block.resize(start + sizeof header + datagram.size());
  std::memcpy(&block[start], &header, sizeof header);
  std::ranges::copy(datagram, block.begin() + start + sizeof header);
}

struct StoredPacket {
  Packet packet;
  double arrival_s;
  bool is_cut;
};

class StoredStream {
 public:
  // `next_block` gives an empty one at the end.
  explicit StoredStream(std::function<Block()> next_block) : next_block_(std::move(next_block)) {}

  // The payload lasts until the next call.
  std::optional<StoredPacket> next() {
    StoredHeader header;
    if (position_ + sizeof header > block_.size()) block_ = next_block_(), position_ = 0;
    if (sizeof header > block_.size()) return {};
    std::memcpy(&header, &block_[position_], sizeof header);
    const auto packet = parse(at_most(after(block_, position_ + sizeof header), header.size));
    position_ += sizeof header + header.size;
    if (!packet) return {};
    return StoredPacket{*packet, header.arrival_s, header.is_cut != 0};
  }

 private:
  std::function<Block()> next_block_;
  Block block_;
  std::size_t position_ = 0;
};

}  // namespace voxgauge::rtp
