// The `augmented` method, chapter 4 of the thesis: 319 features, pre-distortion and a regressor.
#pragma once

#include "augmented/features.h"
#include "augmented/predistortion.h"
#include "augmented/regressor.h"
#include "model/model.h"

namespace voxgauge::augmented {

class AugmentedModel : public Model {
 public:
  explicit AugmentedModel(const ModelFile& file);

  std::vector<std::string> parameter_names() const override { return feature_names(); }
  Assessment rate(const Speech& speech, Scale) const override;

 private:
  p563::Analyser analyser_;
  Predistortion predistortion_;
  Regressor regressor_;
  double deviation_;
};

}  // namespace voxgauge::augmented
