#include "neural/neural_model.h"

#include <cmath>

namespace voxgauge::net {
namespace {

// Places in the window's outputs. The first two have one value for each scale.
constexpr int kMos = 0, kLogDeviation = 2, kBandCost = 4, kCauseOdds = 10;
constexpr int kFaults = int(CauseKind::kBandwidth);
// Places in a step's outputs.
constexpr int kErased = 1, kRepeated = 4;
constexpr float kConcealedOdds = 1.5f;

// The band costs what it costs, and the faults share the rest.
void share_out(float lost, float band_cost, const float* log_odds, std::span<float> costs) {
  costs[kFaults] = std::min(std::max(band_cost, 0.f), lost);
  const float most = *std::max_element(log_odds, log_odds + kFaults);
  float total = 0;
  for (int i = 0; i < kFaults; ++i) total += costs[i] = std::exp(log_odds[i] - most);
  for (int i = 0; i < kFaults; ++i) costs[i] *= (lost - costs[kFaults]) / total;
}

}  // namespace

NeuralModel::NeuralModel(const ModelFile& file)
    : Model(file.text("id"), file.text("method")),
      network_(file),
      scales_{Scale::kWideband, Scale::kNarrowband},
      clean_mos_(file.numbers("clean_mos", 2)),
      forgiven_band_(file.numbers("forgiven_band", 2)),
      deviation_(file.number("deviation")) {
  // Fine-tuning fits one scale, and then the other is not offered.
  if (file.texts().contains("scale")) scales_ = {scale_named(file.text("scale"))};
  require(scales_[0] != Scale::kCalibrated, "names a scale that the network does not have");
}

Rating NeuralModel::rate(const Speech& speech, Scale scale) const {
  const Prediction prediction = network_.predict(speech);
  const float* y = prediction.window.row(0);
  const int s = scale == Scale::kWideband ? 0 : 1;
  Rating rating{speech.seconds(), y[kMos + s],
                std::hypot(std::exp(y[kLogDeviation + s]), deviation_)};
  share_out(std::max(0.f, clean_mos_[s] - std::max(1.f, y[kMos + s])),
            y[kBandCost] - forgiven_band_[s], y + kCauseOdds, rating.costs);
  for (int t = 0; t < prediction.steps.rows(); ++t) {
    const float* odds = prediction.steps.row(t);
    rating.concealed[t] = std::max(odds[kErased], odds[kRepeated]) > kConcealedOdds;
  }
  return rating;
}

}  // namespace voxgauge::net
