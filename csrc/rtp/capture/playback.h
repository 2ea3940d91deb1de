// Plays the stored streams of one direction of a call through a receiver, at one sample rate.
#pragma once

#include <deque>
#include <map>

#include "dsp/resampler.h"
#include "rtp/capture/stored.h"
#include "rtp/receiver.h"

namespace voxgauge::rtp {

// Sound, or else a gap.
struct Piece {
  std::vector<float> sound;  // Not aligned, since glibc fails to reuse aligned blocks once freed.
  double gap_s = 0;
  bool is_lost = false;
};

struct Second {
  int packets = 0, lost = 0, late = 0;
  double jitter_ms = 0;
};

class Playback final : Playout {
 public:
  struct Call {
    double start_s, end_s;  // On the capture's clock.
    bool may_be_held;
  };

  Playback(Depth depth, int rate_hz, Call call)
      : receiver_(depth, *this), rate_hz_(rate_hz), call_(call) {}

  // Payload types that have no format are taken for telephone events.
  void add(StoredStream stream, const std::map<int, Format>& formats);
  // About a second at a time, and nothing at the end.
  std::optional<Piece> next();

  // These are complete at the end.
  Figures figures() const { return receiver_.figures(); }
  const std::map<std::int64_t, Second>& seconds() const { return seconds_; }

 private:
  struct Input {
    StoredStream stream;
    std::array<Format, kPayloadTypes> formats;
    std::optional<StoredPacket> waiting;
  };

  void push_earliest();
  void append(Sound sound);
  void finish_resampling();
  void on_sound(Sound sound, int rate_hz) override;
  void on_gap(double seconds, bool is_lost) override;
  void on_packet(double due_s, Fate fate, double jitter_ms) override;

  Receiver receiver_;
  int rate_hz_;
  Call call_;
  std::deque<Input> inputs_;
  bool is_finished_ = false;

  std::deque<Piece> pieces_;  // The last may still grow.
  std::optional<dsp::Resampler> resampler_;
  AlignedVector resampled_;
  int resampled_from_hz_ = 0;
  std::map<std::int64_t, Second> seconds_;
};

}  // namespace voxgauge::rtp
