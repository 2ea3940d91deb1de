#include "neural/window_model.h"

namespace voxgauge::neural {

WindowModel::WindowModel(const ModelFile& file)
    : Model(file, dsp::kWideRateHz), network_(file), outputs_(file, network_.window_shape()) {
  const net::Outputs marks(file, "step_outputs", network_.step_shape());
  erased_ = marks.place("erased"), repeated_ = marks.place("repeated");
}

Assessment WindowModel::rate(const Speech& speech, Scale scale) const {
  constexpr float kConcealedOdds = 1.5f;
  const Prediction prediction = network_.predict(speech);
  Assessment result = outputs_.read(prediction.window.row(0), scale, speech.seconds());
  for (int t = 0; t < prediction.steps.rows(); ++t) {
    const float* odds = prediction.steps.row(t);
    result.concealed[t] = std::max(odds[erased_], odds[repeated_]) > kConcealedOdds;
  }
  return result;
}

}  // namespace voxgauge::neural
