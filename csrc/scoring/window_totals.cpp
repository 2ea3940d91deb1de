#include "scoring/window_totals.h"

#include <algorithm>

#include "dsp/statistics.h"

namespace voxgauge {

void WindowTotals::add(const Score& window) {
  end_s_ = window.end_s;
  if (window.status > status_) return;
  if (window.status < status_) status_ = window.status, sums_ = {};

  const Assessment& assessment = window.assessment;
  const double weight = assessment.speech_s;
  sums_.speech_s += weight;
  add_measures(window);
  if (window.status != Status::kOk) return;

  sums_.mos += weight * assessment.mos;
  sums_.deviation += weight * assessment.deviation;
  sums_.sig += weight * assessment.sig;
  sums_.bak += weight * assessment.bak;
  const auto accumulate = [&](auto& sums, const auto& values) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * values[i];
  };
  accumulate(sums_.parameters, assessment.parameters);
  accumulate(sums_.classes, assessment.classes);
  accumulate(sums_.costs, assessment.costs);

  // The score of a word or two is too unsure to be called the worst, unless there is no other.
  const bool is_brief = weight < 3 * kLeastSpeechS;
  if (std::pair(is_brief, window.worst.mos) < std::pair(worst_is_brief_, worst_.mos)) {
    worst_ = window.worst, worst_is_brief_ = is_brief;
  }
}

void WindowTotals::add_measures(const Score& window) {
  const double duration_s = window.end_s - window.start_s;
  for (const MeasureEntry& entry : kMeasures) {
    double value = window.measures[entry.id], weight = 0;
    if (std::isnan(value)) continue;
    switch (entry.pooling) {
      case Pooling::kLevel:
        value = std::pow(10, value / 10);
        weight = duration_s * window.measures[VOXGAUGE_MEASURE_ACTIVITY];
        break;
      case Pooling::kByTime:
        weight = duration_s;
        break;
      case Pooling::kBySpeech:
        weight = window.assessment.speech_s;
        break;
      case Pooling::kOwn:
        break;
    }
    sums_.measures[entry.id] += weight * value;
    sums_.measure_weights[entry.id] += weight;
  }
}

Score WindowTotals::result() const {
  Score score;
  score.end_s = end_s_, score.status = status_, score.assessment.speech_s = sums_.speech_s;
  score.measures[VOXGAUGE_MEASURE_ACTIVITY] = 0;
  for (const MeasureEntry& entry : kMeasures) {
    const double sum = sums_.measures[entry.id], weight = sums_.measure_weights[entry.id];
    if (weight == 0) continue;
    score.measures[entry.id] = entry.pooling == Pooling::kLevel    ? dsp::decibels(sum / weight)
                               : entry.pooling == Pooling::kByTime ? sum / end_s_
                                                                   : sum / weight;
  }
  if (status_ != Status::kOk) return score;

  const auto mean = [&](double sum) { return sum / sums_.speech_s; };
  Assessment& assessment = score.assessment;
  assessment.mos = mean(sums_.mos), assessment.deviation = mean(sums_.deviation);
  assessment.sig = mean(sums_.sig), assessment.bak = mean(sums_.bak);
  std::ranges::transform(sums_.parameters, assessment.parameters.begin(), mean);
  std::ranges::transform(sums_.classes, assessment.classes.begin(), mean);
  std::ranges::transform(sums_.costs, assessment.costs.begin(), mean);
  score.worst = worst_;
  return score;
}

}  // namespace voxgauge
