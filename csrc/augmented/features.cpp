#include "augmented/features.h"

#include <algorithm>
#include <cmath>

namespace voxgauge::augmented {
namespace {

constexpr int kWidth = anique::kFrameFeatures;

void write_moments(const anique::Articulation& articulation, float* out) {
  const double count = std::ranges::count(articulation.active, true);
  const auto for_each_value = [&](auto visit) {
    for (std::size_t t = 0; t < articulation.active.size(); ++t) {
      for (int i = 0; articulation.active[t] && i < kWidth; ++i)
        visit(i, articulation.features[t * kWidth + i]);
    }
  };
  double mean[kWidth] = {}, second[kWidth] = {}, third[kWidth] = {}, fourth[kWidth] = {};
  for_each_value([&](int i, double x) { mean[i] += x / count; });
  for_each_value([&](int i, double x) {
    const double d = x - mean[i], share = d * d / count;
    second[i] += share, third[i] += share * d, fourth[i] += share * d * d;
  });
  for (int i = 0; i < kWidth; ++i) {
    const bool varies = second[i] > 1e-9;
    *out++ = mean[i];
    *out++ = second[i];
    *out++ = varies ? third[i] / std::pow(second[i], 1.5) : 0;
    *out++ = varies ? fourth[i] / (second[i] * second[i]) - 3 : 0;
  }
}

}  // namespace

std::vector<std::string> feature_names() {
  std::vector<std::string> names(p563::kParameterNames.begin(), p563::kParameterNames.end());
  for (const std::string kind : {"articulation_", "non_articulation_", "band_power_"}) {
    for (const double hz : anique::filterbank().bands_hz()) {
      for (const char* moment : {"mean", "variance", "skewness", "kurtosis"}) {
        names.push_back(kind + std::to_string(std::lround(hz)) + "hz_" + moment);
      }
    }
  }
  return names;
}

Features extract_features(const p563::Analyser& analyser, std::span<const float> window,
                          const dsp::SpeechLevel& level) {
  const p563::Analysis analysis = analyser.analyse(window, level);
  const anique::Articulation articulation(anique::as_heard(window));
  if (analysis.speech_s == 0 || articulation.speech_s == 0) return {};
  Features features{analysis.speech_s};
  std::ranges::copy(analysis.parameters, features.values.begin());
  write_moments(articulation, &features.values[p563::kParameterCount]);
  return features;
}

}  // namespace voxgauge::augmented
