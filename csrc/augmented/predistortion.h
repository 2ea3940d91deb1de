// Pre-distortion (thesis section 4.4): maps each feature through its own cumulative distribution,
// so that the regressor sees no long tails and no gaps.
#pragma once

#include "model/model_file.h"

namespace voxgauge::augmented {

class Predistortion {
 public:
  // `available` is how many features there are to choose from.
  Predistortion(const ModelFile& file, int available);

  int outputs() const { return maps_.size(); }
  void apply(const float* features, float* outputs) const;

 private:
  enum Target { kMinMax, kUniform, kGaussian };
  static constexpr int kComponents = 3;

  // For kMinMax, the first mean is the minimum and the first deviation is the range.
  struct Map {
    int feature;
    Target target;
    float weights[kComponents], means[kComponents], deviations[kComponents];
  };
  std::vector<Map> maps_;
};

}  // namespace voxgauge::augmented
