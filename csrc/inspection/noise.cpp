#include "inspection/noise.h"

#include "dsp/statistics.h"

namespace voxgauge::inspection {
namespace {

constexpr int kStepsPerLow = 1000 / kStepMs;
constexpr int kNewPauses = 4;
constexpr double kUsualShare = 0.4;
constexpr double kSteadyRange = 3;  // Above this many times the usual, it is a breath or a knock.
constexpr double kMostSnr = 1e8, kLeastSpeechShare = 0.1;

}  // namespace

void NoiseMeter::add(float power, const call::Judgement& judgement) {
  const bool is_silent = judgement.role == call::Role::kSilent;
  since_speech_ = judgement.role == call::Role::kSpeech ? 0 : since_speech_ + 1;
  const bool is_active = since_speech_ == 0 ||
                         (since_speech_ <= kHangoverSteps && judgement.role == call::Role::kPause);
  if (is_active) active_energy_ += power, ++active_steps_, ++unmatched_steps_;

  // A step beside digital silence may hold some of it, so each waits for the next.
  if (!is_silent && candidate_ > 0) {
    float& least = quietest_[heard_steps_ / kStepsPerLow % quietest_.size()];
    least = heard_steps_++ % kStepsPerLow == 0 ? candidate_ : std::min(least, candidate_);
  }
  candidate_ = (is_active || judgement.is_noise) && !was_silent_ ? power : 0;
  was_silent_ = is_silent;

  if (!judgement.is_noise) return;
  pauses_[pause_steps_++ % pauses_.size()] = power;
  if (pause_steps_ % pauses_.size() != 0 || unmatched_steps_ == 0) return;
  noise_energy_ += unmatched_steps_ * latest_noise();
  unmatched_steps_ = 0;
}

double NoiseMeter::latest_noise() const {
  const double quietest = std::ranges::min(quietest_);
  if (pause_steps_ == 0) return quietest;
  auto copy = pauses_;
  const auto pauses = std::span(copy).first(std::min<std::int64_t>(pause_steps_, copy.size()));
  const double limit = kSteadyRange * dsp::quantile(pauses, kUsualShare);
  // If the newest pauses are all louder than that, and nothing has been quieter for 2 s, they are
  // no breath: the line has become noisier.
  if (pause_steps_ > kNewPauses && heard_steps_ > 3 * kStepsPerLow) {
    const std::int64_t second = (heard_steps_ - 1) / kStepsPerLow;
    float lowest = INFINITY, newest = INFINITY;
    for (int back = 0; back < 3; ++back)
      lowest = std::min(lowest, quietest_[(second - back) % quietest_.size()]);
    for (int back = 1; back <= kNewPauses; ++back)
      newest = std::min(newest, pauses_[(pause_steps_ - back) % pauses_.size()]);
    if (std::min(lowest, newest) > limit) return newest;
  }
  dsp::Mean steady;
  for (const float power : pauses) {
    if (power <= limit) steady.add(power);
  }
  // A few pauses may be only the weak ends of words. Then the quietest step sets a limit, which
  // loosens as the pauses add up.
  const double doubt = 1 - double(pauses.size()) / copy.size();
  return doubt > 0 ? std::min(*steady, quietest / doubt) : *steady;
}

Powers NoiseMeter::powers() const {
  if (active_energy_ == 0) return {};
  const double active = active_energy_ / active_steps_;
  double noise = noise_energy_;
  if (unmatched_steps_ > 0) noise += unmatched_steps_ * latest_noise();
  noise = std::min(noise / active_steps_, active);
  const double speech = std::max(active - noise, kLeastSpeechShare * active);
  return {speech, std::max(noise, speech / kMostSnr)};
}

}  // namespace voxgauge::inspection
