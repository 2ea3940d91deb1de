// The party's own part of a window, which is what is measured and rated. Tones, music, echo,
// background voices and drowned stretches are cut out.
#pragma once

#include "call/judgement.h"
#include "dsp/audio.h"
#include "dsp/gaps.h"
#include "dsp/speech_level.h"

namespace voxgauge::inspection {

class Excerpt {
 public:
  // `level` is the window's own. There is a role for each step, counting a last, partial one, and
  // they outlive the excerpt.
  Excerpt(dsp::Audio window, const dsp::SpeechLevel& level, std::span<const call::Role> roles);

  dsp::Audio normalised() const { return {{samples_.get(), size_}, rate_hz_}; }
  const dsp::SpeechLevel& level() const { return level_; }
  int steps() const { return kept_.size(); }
  std::span<const int> kept() const { return kept_; }
  bool is_speech(int step) const { return roles_[kept_[step]] == call::Role::kSpeech; }
  // Where a stretch of it, in milliseconds, lies in the window.
  dsp::Run in_window(dsp::Run ms) const;

 private:
  int rate_hz_;
  dsp::SpeechLevel level_;
  std::span<const call::Role> roles_;
  Scratch<int> kept_;  // The window's steps that are left, in order.
  Room<float> samples_;
  std::size_t size_ = 0;
};

}  // namespace voxgauge::inspection
