#include "scoring/onset.h"

#include <algorithm>
#include <cmath>

namespace voxgauge {
namespace {

// The onset is where the energy so far equals that of one sample, at this rate, which is this share
// of the opening's peak. A sum moves smoothly where a single sample's crossing would jump.
constexpr int kCountingRateHz = 16000;
constexpr double kShareOfPeak = 0.006;

}  // namespace

bool OnsetFinder::is_flat() const {
  return run_value_ == 0 || run_size_ >= std::int64_t(opening_size_) * kLeastIdleMs / kOpeningMs;
}

std::span<const float> OnsetFinder::push(std::span<const float> samples) {
  while (opening_.empty()) {
    const auto differs = [&](float x) { return std::abs(x - run_value_) > kFloor; };
    const std::size_t equal = std::ranges::find_if(samples, differs) - samples.begin();
    run_size_ += equal, samples = samples.subspan(equal);
    if (samples.empty()) return samples;
    if (is_flat()) {
      silence_value_ = run_value_;
      run_start_ += run_size_, run_size_ = 0, run_value_ = samples[0];
    } else {
      opening_.assign(run_size_, run_value_);
    }
  }
  const auto part = samples.first(std::min(samples.size(), opening_size_ - opening_.size()));
  opening_.insert(opening_.end(), part.begin(), part.end());
  if (opening_.size() == opening_size_) finish();
  return samples.subspan(part.size());
}

void OnsetFinder::finish() {
  if (opening_.empty()) return;
  const auto size = [&](float x) { return std::abs(x - silence_value_); };
  const double least = std::pow(kShareOfPeak * size(std::ranges::max(opening_, {}, size)), 2);
  const double weight = double(kCountingRateHz) * kOpeningMs / 1000 / opening_size_;
  double energy = 0;
  const auto first = std::ranges::find_if(
      opening_, [&](float x) { return (energy += weight * size(x) * size(x)) >= least; });
  onset_ = run_start_ + (first - opening_.begin());
}

}  // namespace voxgauge
