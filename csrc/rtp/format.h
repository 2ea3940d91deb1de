// What a payload type stands for, and the decoders that the core has of its own.
#pragma once

#include <vector>

#include "rtp/bytes.h"

namespace voxgauge::rtp {

using Sound = std::span<const float>;

// The sound that it returns is mono, and lasts until its next call.
class Decoder {
 public:
  explicit Decoder(int rate_hz) : rate_hz_(rate_hz) {}
  virtual ~Decoder() = default;
  int rate_hz() const { return rate_hz_; }

  // Empty if the payload is damaged, or only says that a pause has begun.
  virtual Sound decode(Bytes payload) = 0;
  // Whether the last payload said that the sender is pausing.
  virtual bool is_pausing() { return false; }
  // About `count` samples of the codec's own comfort noise, or none if it has none.
  virtual Sound comfort_noise(std::size_t /*count*/) { return {}; }
  // Likewise, of its own concealment. `next` is the payload that follows, if it does so at once.
  virtual Sound conceal(std::size_t /*count*/, Bytes /*next*/) { return {}; }

 private:
  int rate_hz_;
};

// G.711 and L16 (RFC 3551, sections 4.5.11 and 4.5.14). Channels are mixed.
class PcmDecoder final : public Decoder {
 public:
  enum class Law { kALaw, kMuLaw, kLinear, kLittleEndianLinear };

  PcmDecoder(Law law, int rate_hz, int channels = 1);
  Sound decode(Bytes payload) override;

 private:
  Law law_;
  int channels_;
  std::vector<float> sound_;
};

struct Format {
  enum class Role {
    kAudio,
    kComfortNoise,  // RFC 3389.
    kOther          // Telephone events and keep-alives, which use up sequence numbers.
  };

  Role role = Role::kOther;
  int clock_hz = 8000;
  Decoder* decoder = nullptr;  // Audio that has none is counted, and not played.
};

}  // namespace voxgauge::rtp
