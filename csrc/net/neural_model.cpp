#include "net/neural_model.h"

#include <algorithm>
#include <cmath>

namespace voxgauge::net {

NeuralModel::NeuralModel(const ModelFile& file)
    : Model(file.text("id"), file.text("method")),
      network_(file),
      listener_deviation_(file.number("listener_deviation")) {}

Rating NeuralModel::rate(std::span<const float> window, Scale scale) const {
  const Prediction p = network_.predict(window);
  const int index = scale == Scale::kWideband ? 0 : 1;
  const double deviation = std::hypot(std::exp(p.log_deviation[index]), listener_deviation_);
  if (!std::isfinite(p.mos[index] + deviation + p.speech_logit + p.speech_s)) {
    require(false, "has weights that overflow");
  }
  if (p.speech_logit <= 0) return {};
  return {p.speech_s, std::clamp<double>(p.mos[index], 1, 5), deviation};
}

}  // namespace voxgauge::net
