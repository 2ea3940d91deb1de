// The thesis's augmented feature set (eq. 4.38): P.563's 43 parameters, then the mean, variance,
// skewness and excess kurtosis of each of ANIQUE+'s 69 features over the active frames.
#pragma once

#include <string>

#include "anique/articulation.h"
#include "p563/analyser.h"

namespace voxgauge::augmented {

inline constexpr int kMoments = 4;
inline constexpr int kFeatureCount = p563::kParameterCount + kMoments * anique::kFrameFeatures;

std::vector<std::string> feature_names();

struct Features {
  double speech_s = 0;  // If zero, there was nothing to measure.
  std::array<float, kFeatureCount> values{};
};

// The window is as Model::rate takes it, at 8 kHz.
Features extract_features(const p563::Analyser& analyser, std::span<const float> window,
                          const dsp::SpeechLevel& level);

}  // namespace voxgauge::augmented
