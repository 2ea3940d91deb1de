#include "scoring/step_log.h"

#include <algorithm>

namespace voxgauge {

using call::Role;

void SpanSums::add(const Step& step, const call::Judgement& judgement) {
  if (judgement.role == Role::kDrowned) {
    // The network finds no speech there to give weight to, but listeners miss it in full.
    Step drowned = step;
    drowned.weight = 1;
    evidence.add(drowned);
  } else if (judgement.is_rated && step.weight > 0) {
    evidence.add(step);
  }
  if (judgement.role == Role::kSpeech)
    std::ranges::transform(high_band, step.high_band, high_band.begin(), std::plus{});
}

SpanSums& SpanSums::operator+=(const SpanSums& other) {
  evidence += other.evidence;
  std::ranges::transform(high_band, other.high_band, high_band.begin(), std::plus{});
  return *this;
}

void StepLog::add(const Step& step, const call::Judgement& judgement) {
  SpanSums& group = groups_[end_ / kGroupSteps % kGroups];
  if (end_ % kGroupSteps == 0) group = {};
  group.add(step, judgement);
  records_[end_++ % records_.size()] = {step.power, judgement};
}

void StepLog::disown_speech() {
  groups_.fill({});
  for (Record& record : records_) {
    if (record.judgement.role == Role::kSpeech) record.judgement = {Role::kBackground};
  }
}

StepLog::Record StepLog::at(std::int64_t step) const {
  const bool is_known = step >= 0 && step >= end_ - std::ssize(records_) && step < end_;
  return is_known ? records_[step % records_.size()] : Record{};
}

Scratch<Role> StepLog::roles(std::int64_t first, std::int64_t end) const {
  Scratch<Role> roles(end - first);
  for (std::int64_t t = first; t < end; ++t) roles[t - first] = at(t).judgement.role;
  return roles;
}

inspection::Powers StepLog::powers(std::int64_t first, std::int64_t end) const {
  inspection::NoiseMeter meter;
  for (std::int64_t t = first; t < end; ++t) {
    const Record record = at(t);
    meter.add(record.power, record.judgement);
  }
  return meter.powers();
}

std::int64_t StepLog::latest_start() const {
  return std::max<std::int64_t>(0, (end_ + kGroupSteps - 1) / kGroupSteps - kGroups) * kGroupSteps;
}

SpanSums StepLog::latest_sums() const {
  SpanSums sums;
  for (const SpanSums& group : groups_) sums += group;
  return sums;
}

}  // namespace voxgauge
