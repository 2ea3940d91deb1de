// A window with its tones and music cut out: the part that is measured and rated.
#pragma once

#include "dsp/gaps.h"
#include "dsp/speech_level.h"
#include "inspection/screen.h"

namespace voxgauge::inspection {

class Excerpt {
 public:
  // The window is at least one step long, and `level` is its own.
  Excerpt(dsp::Audio window, const dsp::SpeechLevel& level);

  // Of the whole window, for each step.
  std::span<const Sound> window_sounds() const { return window_sounds_; }
  bool keeps(int window_ms) const;

  // These are of what is left.
  dsp::Audio normalised() const { return {samples_, rate_hz_}; }
  const dsp::SpeechLevel& level() const { return level_; }
  int steps() const { return kept_.size(); }
  bool is_speech(int step) const { return window_sounds_[kept_[step]] == Sound::kSpeech; }
  double speech_s() const;
  // Where a stretch of it, in milliseconds, lies in the window.
  dsp::Run in_window(dsp::Run ms) const;

 private:
  int rate_hz_;
  dsp::SpeechLevel level_;
  Scratch<float> samples_;
  Scratch<Sound> window_sounds_;
  Scratch<int> kept_;  // The window's steps that are left, in order.
};

}  // namespace voxgauge::inspection
