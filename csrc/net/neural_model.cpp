#include "net/neural_model.h"

#include <cmath>

namespace voxgauge::net {

NeuralModel::NeuralModel(const ModelFile& file)
    : Model(file.text("id"), file.text("method")),
      network_(file),
      scales_{Scale::kWideband, Scale::kNarrowband},
      deviation_(file.number("deviation")) {
  // Fine-tuning fits one scale, and then the other is not offered.
  if (file.texts().contains("scale")) scales_ = {scale_named(file.text("scale"))};
  require(scales_[0] != Scale::kCalibrated, "names a scale that the network does not have");
}

Rating NeuralModel::rate(std::span<const float> window, const dsp::SpeechLevel&,
                         Scale scale) const {
  const Prediction p = network_.predict(window);
  const int index = scale == Scale::kWideband ? 0 : 1;
  const double deviation = std::hypot(std::exp(p.log_deviation[index]), deviation_);

  // Under even odds, because refusing a very noisy call hides just what users are looking for.
  constexpr float kLeastSpeechLogit = -2;
  if (p.speech_logit <= kLeastSpeechLogit) return {};
  return {p.speech_s, p.mos[index], deviation};
}

}  // namespace voxgauge::net
