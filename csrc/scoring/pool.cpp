#include "scoring/pool.h"

#include <algorithm>

namespace voxgauge {

void Pool::add(const Score& window) {
  end_s_ = window.end_s;
  if (window.status > status_) return;
  if (window.status < status_) status_ = window.status, sums_ = {};

  const Assessment& rating = window.rating;
  const Measures& measures = window.measures;
  const double duration_s = window.end_s - window.start_s, weight = rating.speech_s;
  sums_.active_s += measures.level.activity * duration_s;
  sums_.energy += measures.level.activity * duration_s * measures.level.power;
  sums_.speech_s += weight;
  if (window.status != Status::kOk) return;

  sums_.mos += weight * rating.mos;
  sums_.deviation += weight * rating.deviation;
  sums_.speech_power += weight * measures.speech_power;
  sums_.noise_power += weight * measures.noise_power;
  sums_.bandwidth_hz += weight * measures.bandwidth_hz;
  sums_.srmr += weight * measures.srmr;
  sums_.clipped_s += duration_s * measures.clipped_share;
  const auto accumulate = [&](auto& sums, const auto& values) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * values[i];
  };
  accumulate(sums_.parameters, rating.parameters);
  accumulate(sums_.classes, rating.classes);
  accumulate(sums_.costs, rating.costs);

  // The score of a word or two is too unsure to be called the worst, unless there is no other.
  const bool is_brief = weight < 3 * kLeastSpeechS;
  if (std::pair(is_brief, window.worst.mos) < std::pair(worst_is_brief_, worst_.mos)) {
    worst_ = window.worst, worst_is_brief_ = is_brief;
  }
}

Score Pool::result() const {
  Score score;
  score.end_s = end_s_, score.status = status_, score.rating.speech_s = sums_.speech_s;
  if (status_ == Status::kOk) {
    const auto mean = [&](double sum) { return sum / sums_.speech_s; };
    score.rating = {sums_.speech_s, mean(sums_.mos), mean(sums_.deviation)};
    std::ranges::transform(sums_.parameters, score.rating.parameters.begin(), mean);
    std::ranges::transform(sums_.classes, score.rating.classes.begin(), mean);
    std::ranges::transform(sums_.costs, score.rating.costs.begin(), mean);
    score.measures = {{},
                      mean(sums_.speech_power),
                      mean(sums_.noise_power),
                      mean(sums_.bandwidth_hz),
                      sums_.clipped_s / end_s_,
                      mean(sums_.srmr)};
    score.worst = worst_;
  }
  if (sums_.active_s > 0) {
    score.measures.level = {sums_.energy / sums_.active_s, sums_.active_s / end_s_};
  }
  return score;
}

}  // namespace voxgauge
