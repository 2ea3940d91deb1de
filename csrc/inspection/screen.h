// Tells speech from tones, music and the rest, for every method. Its twin for training is
// voxgauge/training/screen/network.py.
#pragma once

#include "net/layer.h"
#include "net/spectra.h"

namespace voxgauge::inspection {

inline constexpr int kStepMs = 40;

// What a step holds. kOther is a pause, noise, or silence.
enum class Sound : char { kOther, kSpeech, kTone, kMusic };

class Screen {
 public:
  static constexpr int kHop = 320;

  explicit Screen(const ModelFile& file);
  static const Screen& built_in();

  // Each step's log odds of speech, of a tone and of music. The audio is normalised.
  net::FeatureMap<> odds(dsp::Audio audio) const;
  // One for each step, counting a last, partial one.
  Scratch<Sound> operator()(dsp::Audio audio) const;

 private:
  net::Spectra spectra_;
  net::Stack spectral_, context_;
};

}  // namespace voxgauge::inspection
