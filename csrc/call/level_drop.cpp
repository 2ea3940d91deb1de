#include "call/level_drop.h"

#include "dsp/statistics.h"

namespace voxgauge::call {
namespace {

// A run of faint seconds starts under the first of these, and ends over the second.
constexpr float kFaint = from_db(-9), kRecovered = from_db(-5);
constexpr float kLeastFallDb = 12;
constexpr float kFallenFloor = from_db(-8);

// Even at its liveliest, a crowd does not stand this far above its usual floor.
constexpr float kVoiceOverFloor = from_db(8);
// In seconds of speech. A fall of the whole line is plain sooner than one of the talker alone.
constexpr int kLeastBeforeS = 2, kLineFallS = 3, kTalkerFallS = 5, kLastingS = 20;
constexpr float kSameVoiceDb = 4;
constexpr int kLoudSteps = 2;

}  // namespace

void LevelDropFinder::hear(float power, float floor, std::int64_t step, Talker& talker,
                           const Outlet& outlet) {
  // Even an "mm-hm" at the old level shows that the talker is still there.
  loud_steps_ = faint_s_ > 0 && power > before_.level() ? loud_steps_ + 1 : 0;
  if (loud_steps_ == kLoudSteps) end_run(talker, outlet);
  if (!second_.add(power, floor, step)) return;
  const float quietest_before = quietest_floor_;
  quietest_floor_ = std::min(quietest_floor_, second_.floor());
  if (faint_s_ == 0) {
    // A talker that was deep in noise had no level that can be trusted.
    const bool is_trusted = talker.seconds() >= kLeastBeforeS && talker.is_distinct();
    if (!is_trusted || second_.level() > kFaint * talker.level()) return;
    before_ = talker, floor_before_ = std::min(quietest_before, talker.floor());
  }
  if (second_.level() > kRecovered * before_.level()) return end_run(talker, outlet);
  if (second_.level() < kVoiceOverFloor * second_.floor()) {
    return note_background(dsp::decibels(before_.level() / second_.level()));
  }
  finding_.cover(second_.first_step() * kStepMs, (step + 1) * kStepMs);
  add_faint_second(talker, outlet);
}

bool LevelDropFinder::has_floor_fallen() const { return floor_ < kFallenFloor * floor_before_; }

bool LevelDropFinder::was_heard_before() const {
  return fall_db() > background_fall_db_ - kSameVoiceDb;
}

void LevelDropFinder::note_background(float fall_db) {
  if (fall_db >= kLeastFallDb) background_fall_db_ = std::min(background_fall_db_, fall_db);
}

void LevelDropFinder::add_faint_second(Talker& talker, const Outlet& outlet) {
  ++faint_s_;
  fall_sum_db_ += dsp::decibels(before_.level() / second_.level());
  floor_ = second_.floor();
  finding_.set_values(fall_db());

  const bool is_plain =
      has_floor_fallen() ? faint_s_ >= kLineFallS : faint_s_ >= kTalkerFallS && !was_heard_before();
  if (finding_.is_announced() || !is_plain || fall_db() < kLeastFallDb) return;
  finding_.announce(outlet);
  talker.restart(before_.level() * std::pow(10.f, -fall_db() / 10), floor_);
}

void LevelDropFinder::end_run(Talker& talker, const Outlet& outlet) {
  if (finding_.is_announced()) talker = before_;
  if (finding_.is_announced() && (has_floor_fallen() || faint_s_ >= kLastingS)) {
    finding_.end(outlet);
    quietest_floor_ = floor_before_;
  } else {
    if (faint_s_ > 1) note_background(fall_db());
    finding_.withdraw(outlet);
  }
  faint_s_ = 0, fall_sum_db_ = 0;
}

void LevelDropFinder::finish(std::int64_t end_ms, const Outlet& outlet) {
  // The talker has not come back, and now never will.
  if (faint_s_ >= kLineFallS && fall_db() >= kLeastFallDb && !was_heard_before())
    finding_.announce(outlet);
  if (!finding_.is_announced()) return;
  finding_.cover(finding_.start_ms(), end_ms);
  finding_.end(outlet);
}

}  // namespace voxgauge::call
