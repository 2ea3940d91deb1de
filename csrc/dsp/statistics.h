// Small statistics of a sequence. Each is zero for an empty one.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace voxgauge::dsp {

inline double decibels(double power) { return 10 * std::log10(power); }

// The mean of the values added so far.
class Mean {
 public:
  void add(double value) { sum_ += value, ++count_; }
  int count() const { return count_; }
  double operator*() const { return count_ ? sum_ / count_ : 0; }

 private:
  double sum_ = 0;
  int count_ = 0;
};

inline double mean(std::span<const float> values) {
  Mean result;
  for (const float value : values) result.add(value);
  return *result;
}

inline double standard_deviation(std::span<const float> values) {
  const double centre = mean(values);
  Mean variance;
  for (const float value : values) variance.add((value - centre) * (value - centre));
  return std::sqrt(*variance);
}

// The value that `share` of the others lie below. Reorders the values.
inline float quantile(std::span<float> values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + std::lround(share * (values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace voxgauge::dsp
