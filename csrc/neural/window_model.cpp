#include "neural/window_model.h"

namespace voxgauge::neural {

WindowModel::WindowModel(const ModelFile& file)
    : Model(file, dsp::kWideRateHz), network_(file), outputs_(file, network_.window_shape()) {
  const net::Outputs marks(file, "step_outputs", network_.step_shape());
  erased_ = marks.place("erased"), repeated_ = marks.place("repeated");
}

Assessment WindowModel::rate(const Speech& speech, Scale scale) const {
  // Low-rate coding alone passes the first of these now and then, but not the second.
  constexpr float kConcealedOdds = 1.5f, kSureOdds = 3;
  const Prediction prediction = network_.predict(speech);
  Assessment result = outputs_.read(prediction.window.row(0), scale, speech.seconds());
  float most = 0;
  for (int t = 0; t < prediction.steps.rows(); ++t) {
    const float odds =
        std::max(prediction.steps.row(t)[erased_], prediction.steps.row(t)[repeated_]);
    result.concealed[t] = odds > kConcealedOdds;
    most = std::max(most, odds);
  }
  if (most <= kSureOdds) result.concealed.reset();
  return result;
}

}  // namespace voxgauge::neural
