// Turns the RTP packets of one direction of a call into what a phone would have played.
//
// Its output is on the clock of the arrival times, from zero, so that two directions line up.
#pragma once

#include "rtp/comfort_noise.h"
#include "rtp/concealment.h"
#include "rtp/jitter_buffer.h"

namespace voxgauge::rtp {

enum class Fate { kInTime, kLate, kLost, kLateAfterAll /* It was reported as lost. */ };

class Playout {
 public:
  virtual void on_sound(Sound sound, int rate_hz) = 0;
  // Time with no sound: packets were lost for longer than can be concealed, or none were sent.
  virtual void on_gap(double seconds, bool is_lost) = 0;
  virtual void on_packet(double /*due_s*/, Fate, double /*jitter_ms*/) {}

 protected:
  ~Playout() = default;
};

class Receiver {
 public:
  Receiver(Depth depth, Playout& playout) : buffer_(depth), playout_(playout) {}

  // Packets come in order of arrival. The format's decoder must outlive the receiver.
  void push(const Packet& packet, const Format& format, double arrival_s);
  // For live use, when time passes with no packet.
  void advance(double now_s);
  // Plays all that the buffer holds, and accounts for the time from there to `end_s`. If the sender
  // may have been put on hold, its silence is not a loss.
  void finish(double end_s, bool may_be_held = false);

  Figures figures() const;

 private:
  void release(double now_s);
  void count(const Turn& turn);
  void take(const Turn& turn);
  void fill_before(const Turn& turn);
  void fill_until(double end_s, bool may_be_held);
  void fill_loss(double seconds, Bytes next_payload);
  void fill_pause(double seconds);
  void play(Sound sound, int rate_hz);
  void leave_gap(double seconds, bool is_lost);
  void flush();
  void pass(double seconds) { played_s_ += seconds, filled_s_ += seconds; }

  Statistics statistics_;
  JitterBuffer buffer_;
  Playout& playout_;
  std::optional<Concealment> concealment_;
  ComfortNoise noise_;

  double played_s_ = 0;
  double filled_s_ = 0;  // The part of that which has passed since the last packet's sound.
  Decoder* decoder_ = nullptr;
  double packet_s_ = 0.02, next_media_s_ = 0, longest_pause_s_ = 0;
  bool is_pausing_ = false, has_noise_ = false;
  // Since the last packet that was played:
  std::int64_t unplayed_ = 0;
  bool was_realigned_ = false, had_event_ = false;

  double counted_s_ = 0;
  std::int64_t late_ = 0, turns_ = 0, failures_ = 0, bursts_ = 0;
  bool is_in_burst_ = false;
};

}  // namespace voxgauge::rtp
