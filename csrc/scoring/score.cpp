#include "scoring/score.h"

#include <algorithm>
#include <numeric>

namespace voxgauge {
namespace {

// Networks are planned for -26 dBov. At the upper limit, the peaks of speech no longer fit.
constexpr double kTooQuietDbov = -44, kTooLoudDbov = -12;
// Less than this is lost by clean speech too, and is within the model's error.
constexpr double kLeastLoss = 0.5, kLeastCost = 0.1, kLeastShare = 0.05;
// The telephone band ends at 3.4 kHz, and low-rate codecs and handsets take a little more.
constexpr double kLeastTelephoneBandHz = 3000;

// The most that the telephone band alone costs, in MOS points.
double telephone_band_cost(Scale scale) {
  return scale == Scale::kFullband ? 1.6 : scale == Scale::kWideband ? 1.2 : 0.3;
}

}  // namespace

int Score::causes(std::span<Cause, kCauses.size()> out) const {
  const auto& costs = assessment.costs;
  const double total = std::accumulate(costs.begin(), costs.end(), 0.0);
  if (status != Status::kOk || total < kLeastLoss) return 0;
  for (const auto& entry : kCauses)
    out[entry.id] = {entry.id, costs[entry.id], costs[entry.id] / total};
  std::ranges::sort(out, {}, [](const Cause& c) { return std::pair(-c.cost, c.kind); });
  const double least = std::max(kLeastCost, kLeastShare * total);
  return std::ranges::count_if(out, [&](const Cause& c) { return c.cost >= least; });
}

std::optional<voxgauge_cause_kind> Score::main_cause() const {
  auto costs = assessment.costs;
  if (measures[VOXGAUGE_MEASURE_BANDWIDTH_HZ] >= kLeastTelephoneBandHz) {
    float& band = costs[VOXGAUGE_BANDWIDTH];
    band = std::max(0.0, band - telephone_band_cost(scale));
  }
  if (status != Status::kOk || std::accumulate(costs.begin(), costs.end(), 0.0) < kLeastLoss)
    return {};
  return kCauses[std::ranges::max_element(costs) - costs.begin()].id;
}

dsp::SpeechLevel Score::level() const {
  const double dbov = measures[VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV];
  if (std::isnan(dbov)) return {};
  return {std::pow(10, dbov / 10), measures[VOXGAUGE_MEASURE_ACTIVITY]};
}

bool Score::is_too_quiet() const {
  return status == Status::kOk && measures[VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV] < kTooQuietDbov;
}

bool Score::is_too_loud() const {
  return status == Status::kOk && measures[VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV] > kTooLoudDbov;
}

bool is_one_way(double speech_s, double other_speech_s) {
  return speech_s == 0 && other_speech_s >= kLeastSpeechS;
}

}  // namespace voxgauge
