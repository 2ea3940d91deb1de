#include "rtp/format.h"

#include <numeric>

#include "base/error.h"
#include "scoring/samples.h"

namespace voxgauge::rtp {

PcmDecoder::PcmDecoder(Law law, int rate_hz, int channels)
    : Decoder(rate_hz), law_(law), channels_(channels) {
  constexpr std::size_t kEthernetPayloadBytes = 1500;
  if (channels < 1) throw Error(Error::Kind::kArgument, "a payload needs at least one channel");
  sound_.reserve(kEthernetPayloadBytes);
}

Sound PcmDecoder::decode(Bytes payload) {
  if (law_ == Law::kLinear || law_ == Law::kLittleEndianLinear) {
    const int high = law_ == Law::kLittleEndianLinear;
    sound_.resize(payload.size() / 2);
    for (std::size_t n = 0; n < sound_.size(); ++n)
      sound_[n] = std::int16_t(payload[2 * n + high] << 8 | payload[2 * n + 1 - high]) * 0x1p-15f;
  } else {
    sound_.resize(payload.size());
    const Encoding encoding = law_ == Law::kALaw ? Encoding::kALaw : Encoding::kMuLaw;
    Samples{encoding, payload.data(), payload.size()}.read(0, sound_);
  }
  const std::size_t count = sound_.size() / channels_;
  for (std::size_t n = 0; channels_ > 1 && n < count; ++n) {
    const float* frame = &sound_[n * channels_];
    sound_[n] = std::accumulate(frame, frame + channels_, 0.f) / channels_;
  }
  return Sound(sound_).first(count);
}

}  // namespace voxgauge::rtp
