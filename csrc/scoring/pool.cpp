#include "scoring/pool.h"

namespace voxgauge {

void Pool::add(const Score& window) {
  end_ = window.end;
  if (window.status > status_) return;
  if (window.status < status_) status_ = window.status, sums_ = {};

  const Rating& rating = window.rating;
  sums_.speech_s += rating.speech_s;
  sums_.mos += rating.speech_s * rating.mos;
  sums_.deviation += rating.speech_s * rating.deviation;
  const auto accumulate = [&](auto& sums, const auto& values) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += rating.speech_s * values[i];
  };
  accumulate(sums_.parameters, rating.parameters);
  accumulate(sums_.classes, rating.classes);
  const double active_samples = window.level.activity * (window.end - window.start);
  sums_.active_samples += active_samples;
  sums_.energy += active_samples * window.level.power;
}

Score Pool::result() const {
  Score score{.end = end_, .rate_hz = rate_hz_, .status = status_, .rating{}, .level{}};
  if (sums_.speech_s > 0) {
    const auto mean = [&](double sum) { return sum / sums_.speech_s; };
    score.rating = {sums_.speech_s, mean(sums_.mos), mean(sums_.deviation)};
    std::ranges::transform(sums_.parameters, score.rating.parameters.begin(), mean);
    std::ranges::transform(sums_.classes, score.rating.classes.begin(), mean);
  }
  if (sums_.active_samples > 0) {
    score.level = {sums_.energy / sums_.active_samples, sums_.active_samples / end_};
  }
  return score;
}

}  // namespace voxgauge
