#include "augmented/augmented_model.h"

#include <algorithm>
#include <cmath>

namespace voxgauge::augmented {

AugmentedModel::AugmentedModel(const ModelFile& file)
    : Model(file),
      analyser_(file),
      predistortion_(file, kFeatureCount),
      regressor_(load_regressor(file, predistortion_.outputs())),
      deviation_(file.number("deviation")) {}

Assessment AugmentedModel::rate(const Speech& speech, Scale) const {
  const Features features = extract_features(analyser_, speech.samples, speech.level);
  Scratch<float> inputs(predistortion_.outputs());
  predistortion_.apply(features.values.data(), inputs.data());
  const auto [mos, variance] = regressor_(inputs);
  return {features.speech_s, mos, std::sqrt(std::max(0.0, variance) + deviation_ * deviation_),
          features.values};
}

}  // namespace voxgauge::augmented
