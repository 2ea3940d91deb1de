#include "augmented/predistortion.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace voxgauge::augmented {
namespace {

constexpr double kLeastTail = 1e-6;

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

// Newton's method on the logarithm of the lower tail, which is concave, so it cannot diverge.
double normal_quantile(double p) {
  const double tail = std::max(std::min(p, 1 - p), kLeastTail);
  double z = -std::sqrt(-2 * std::log(2 * tail));
  for (int step = 0; step < 4; ++step) {
    const double cdf = normal_cdf(z),
                 density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    z -= std::log(cdf / tail) * cdf / density;
  }
  return p < 0.5 ? z : -z;
}

}  // namespace

Predistortion::Predistortion(const ModelFile& file, int available) {
  const std::vector<int> features = file.integers("predistortion.features");
  const std::vector<int> targets = file.integers("predistortion.targets");
  const Tensor& mixtures = file.tensor("predistortion.mixtures", 3);
  const std::string misfit = "has a pre-distortion that does not fit the features";
  require(targets.size() == features.size() &&
              mixtures.shape == std::vector{int(features.size()), 3, kComponents},
          misfit);
  for (std::size_t i = 0; i < features.size(); ++i) {
    require(features[i] >= 0 && features[i] < available && targets[i] >= kMinMax &&
                targets[i] <= kGaussian,
            misfit);
    Map map{features[i], Target(targets[i]), {}, {}, {}};
    const float* values = &mixtures.values[i * 3 * kComponents];
    for (float* row : {map.weights, map.means, map.deviations})
      std::copy_n(values, kComponents, row), values += kComponents;
    require(std::ranges::min(map.deviations) > 0, misfit);
    maps_.push_back(map);
  }
}

void Predistortion::apply(const float* features, float* outputs) const {
  for (const Map& map : maps_) {
    const auto standardised = [&](int k) {
      return (double{features[map.feature]} - map.means[k]) / map.deviations[k];
    };
    double p = 0;
    if (map.target == kMinMax) {
      p = std::clamp(standardised(0), 0.0, 1.0);
    } else {
      for (int k = 0; k < kComponents; ++k) p += map.weights[k] * normal_cdf(standardised(k));
    }
    *outputs++ = map.target == kGaussian ? normal_quantile(p) : p;
  }
}

}  // namespace voxgauge::augmented
