#include "call/signals.h"

namespace voxgauge::call {
namespace {

constexpr Episode::Rule kTone{.bridge_ms = 80, .shortest_ms = 0, .announce_ms = 1000};
constexpr Episode::Rule kMusic{.bridge_ms = 2000, .shortest_ms = 1000, .announce_ms = 2000};
// Anything fainter than these is the room or the line.
constexpr float kToneUnderSpeech = from_db(-18), kMusicUnderSpeech = from_db(-16);
constexpr float kOverTalkersFloor = from_db(6);
constexpr int kLongHoldMs = 8000;
constexpr float kSameHum = from_db(-3);

}  // namespace

bool SignalFinder::advance(const Recent& recent, Sound sound, const Talker& talker, float level,
                           float floor, const Outlet& outlet) {
  const float power = recent.at().power;
  const float noise = kOverTalkersFloor * (talker.is_known() ? talker.floor() : 0);
  const bool is_tone =
      sound == Sound::kTone && recent.peak_power(-1, 1) > std::max(noise, kToneUnderSpeech * level);
  const bool is_music = sound == Sound::kMusic &&
                        (music_.is_announced() || recent.peak_power(-kAhead / 2, kAhead / 2) >
                                                      std::max(noise, kMusicUnderSpeech * level));
  music_.follow(is_music, recent.now(), kMusic, outlet);
  if (is_tone) tone_level_ = recent.peak_power(-1, 1);

  // Until someone speaks, a hum cannot be told from a dial tone. It is a hum if it goes on under
  // the first speech, so its event stays open for as long as it has not stopped.
  if (is_tone && !talker.is_known()) tone_power_ = power;
  const bool goes_on =
      tone_.is_open() && tone_power_ > 0 && std::min(floor, power) > kSameHum * tone_power_;
  if (goes_on && talker.is_known()) tone_.withdraw(outlet);
  if (!goes_on || talker.is_known()) tone_power_ = is_tone ? tone_power_ : 0;
  if (is_tone || !goes_on) tone_.follow(is_tone, recent.now(), kTone, outlet);
  return is_tone || is_music;
}

bool SignalFinder::was_long_hold_at(std::int64_t step) const {
  return music_.is_open() && step * kStepMs - music_.start_ms() >= kLongHoldMs;
}

void SignalFinder::finish(const Outlet& outlet) {
  tone_.close(kTone, outlet);
  music_.close(kMusic, outlet);
}

}  // namespace voxgauge::call
