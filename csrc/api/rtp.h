// A party of a C call whose audio comes as RTP packets.
#pragma once

#include "rtp/receiver.h"

namespace voxgauge::api {

class Use;

class RtpParty final : rtp::Playout {
 public:
  static constexpr int kRateHz = 8000;

  RtpParty(int party, rtp::Depth depth) : party_(party), receiver_(depth, *this) {}

  void push(Use& use, rtp::Bytes datagram, double arrival_s);
  void advance(Use& use, double now_s);
  void finish(Use& use);
  rtp::Figures figures() const { return receiver_.figures(); }

 private:
  void check_time(double time_s) const;
  rtp::Format format_of(const rtp::Packet& packet);
  void on_sound(rtp::Sound sound, int rate_hz) override;
  void on_gap(double seconds, bool is_lost) override;

  int party_;
  rtp::Receiver receiver_;
  rtp::PcmDecoder a_law_{rtp::PcmDecoder::Law::kALaw, kRateHz};
  rtp::PcmDecoder mu_law_{rtp::PcmDecoder::Law::kMuLaw, kRateHz};
  double latest_s_ = 0;
  Use* use_ = nullptr;  // That of the C function which is under way.
};

}  // namespace voxgauge::api
