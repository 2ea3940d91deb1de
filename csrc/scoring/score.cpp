#include "scoring/score.h"

#include <algorithm>
#include <numeric>

namespace voxgauge {
namespace {

// Networks are planned for -26 dBov. At the upper limit, the peaks of speech no longer fit.
constexpr double kTooQuietDbov = -44, kTooLoudDbov = -12;
// Less than this is lost by clean speech too, and is within the model's error.
constexpr double kLeastLoss = 0.5, kLeastCost = 0.1, kLeastShare = 0.05;

}  // namespace

int Score::causes(std::span<Cause, kCauseNames.size()> out) const {
  const double total = std::accumulate(rating.costs.begin(), rating.costs.end(), 0.0);
  if (status != Status::kOk || total < kLeastLoss) return 0;
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i] = {CauseKind(i), rating.costs[i], rating.costs[i] / total};
  }
  std::ranges::sort(out, {}, [](const Cause& c) { return std::pair(-c.cost, c.kind); });
  const double least = std::max(kLeastCost, kLeastShare * total);
  return std::ranges::count_if(out, [&](const Cause& c) { return c.cost >= least; });
}

bool Score::is_too_quiet() const {
  return status == Status::kOk && measures.level.dbov() < kTooQuietDbov;
}

bool Score::is_too_loud() const {
  return status == Status::kOk && measures.level.dbov() > kTooLoudDbov;
}

bool is_one_way(double speech_s, double other_speech_s) {
  return speech_s == 0 && other_speech_s >= kLeastSpeechS;
}

}  // namespace voxgauge
