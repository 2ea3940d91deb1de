// Sorts a capture's frames into RTP streams, and passes on whatever may be signalling.
//
// A stream is the packets of one SSRC from one address and port to another. Other traffic can look
// like RTP for a packet or two, so a stream is announced only once its numbers have run in order.
#pragma once

#include <string_view>
#include <unordered_map>

#include "rtp/capture/frames.h"
#include "rtp/capture/stored.h"

namespace voxgauge::rtp {

struct StreamKey {
  Endpoint source, destination;
  std::uint32_t ssrc;

  bool operator==(const StreamKey&) const = default;
};

// Any of these may call the sorter.
class Traffic {
 public:
  virtual void on_stream(std::int64_t id, const StreamKey& key, double first_s) = 0;
  virtual void on_block(std::int64_t id, Bytes block) = 0;
  virtual void on_sip(double time_s, const Contents& datagram) = 0;
  virtual void on_part(double time_s, Bytes ip_packet) = 0;
  // About once for each second of the capture's clock, which never runs backwards.
  virtual void on_tick(double clock_s) = 0;

 protected:
  ~Traffic() = default;
};

class Sorter {
 public:
  static constexpr std::size_t kBlockBytes = 8192;

  explicit Sorter(Traffic& traffic) : traffic_(traffic) {}

  // `stamp_s` is the time in the frame's record. All other times are on the sorter's own clock.
  void push(double stamp_s, int link_type, Bytes frame);
  void push_at(double time_s, int link_type, Bytes frame);
  // The capture's clock when the stream's latest packet came.
  double last_seen_s(std::int64_t id) const { return announced_.at(id)->second.seen_s; }
  // Passes on its last block. A later packet would begin a new stream.
  void close(std::int64_t id);

  std::int64_t frames() const { return frames_; }
  // The type of a link whose frames could not be read, if there was one.
  std::optional<int> unknown_link() const { return unknown_link_; }

 private:
  struct Stream {
    std::int64_t id = 0;  // Zero until it is announced.
    Block block;
    double first_s = 0, seen_s = 0;
    std::int64_t last_frame = 0;
    std::uint16_t sequence = 0;
    int in_order = 0;
  };
  struct Hash {
    std::size_t operator()(const StreamKey& key) const {
      static_assert(std::has_unique_object_representations_v<StreamKey>);
      return std::hash<std::string_view>()({reinterpret_cast<const char*>(&key), sizeof key});
    }
  };
  using Streams = std::unordered_map<StreamKey, Stream, Hash>;

  double steady(double stamp_s);
  void take(double time_s, const Contents& datagram, const Packet& packet);
  void make_room();

  Traffic& traffic_;
  Streams streams_;
  std::unordered_map<std::int64_t, Streams::value_type*> announced_;
  std::int64_t frames_ = 0, last_id_ = 0;
  double clock_s_ = 0, tick_s_ = 0, shift_s_ = 0, other_shift_s_ = 0;
  std::optional<int> unknown_link_;
};

}  // namespace voxgauge::rtp
