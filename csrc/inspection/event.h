// Something that happened to a channel, with its time.
#pragma once

#include <array>
#include <cstdint>

namespace voxgauge {

struct Event {
  enum Kind { kMute, kDeadAir, kConcealedLoss, kClipping, kTone, kMusic };
  static constexpr std::array kNames = {"mute",     "dead_air", "concealed_loss",
                                        "clipping", "tone",     "music"};

  Kind kind;
  std::int64_t start_ms, end_ms;
};

}  // namespace voxgauge
