// P.563's voice activity detector, for 8 kHz signals.
#pragma once

#include <span>

#include "dsp/gaps.h"

namespace voxgauge::dsp {

struct VoiceActivity {
  static constexpr int kFrame = 32;  // 4 ms

  using Section = Run;  // In frames.

  explicit VoiceActivity(std::span<const float> signal);

  bool at_sample(std::ptrdiff_t n) const {
    return n >= 0 && n / kFrame < std::ssize(active) && active[n / kFrame];
  }
  double speech_s() const { return active_frames * 0.004; }
  // Frames from the start of the first section to the end of the last.
  Section span() const {
    return sections.empty() ? Section{} : Section{sections.front().start, sections.back().end};
  }

  Scratch<Section> sections;
  Scratch<char> active;  // For each frame.
  int active_frames = 0;
};

}  // namespace voxgauge::dsp
