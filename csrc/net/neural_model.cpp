#include "net/neural_model.h"

#include <cmath>

namespace voxgauge::net {

NeuralModel::NeuralModel(const ModelFile& file)
    : Model(file.text("id"), file.text("method")),
      network_(file),
      listener_deviation_(file.number("listener_deviation")) {}

Rating NeuralModel::rate(std::span<const float> window, const dsp::SpeechLevel&,
                         Scale scale) const {
  const Prediction p = network_.predict(window);
  const int index = scale == Scale::kWideband ? 0 : 1;
  const double deviation = std::hypot(std::exp(p.log_deviation[index]), listener_deviation_);

  if (p.speech_logit <= 0) return {};
  return {p.speech_s, p.mos[index], deviation};
}

}  // namespace voxgauge::net
