#include "call/drowning.h"

namespace voxgauge::call {
namespace {

constexpr Episode::Rule kRule{.bridge_ms = 4000, .shortest_ms = 2000, .announce_ms = 2000};
constexpr int kShortestSteps = kRule.shortest_ms / kStepMs;
// Relative to the talker. Speech dips under the first several times a second, and a din does not.
constexpr float kLowestDip = from_db(-4), kLeastDin = from_db(1);
// Under this much noise, whatever the screen takes for speech cannot be rated.
constexpr float kHopeless = from_db(7);
constexpr float kSteadyDip = from_db(-7);  // Relative to the din's own mean.
constexpr int kMostSpeechSteps = kAhead / 5;

}  // namespace

bool DrowningFinder::advance(const Recent& recent, Sound sound, const SoundFinder& sounds,
                             const Talker& talker, const Outlet& outlet) {
  drowned_.push(false);
  if (!has_met_talker_) follow_early_din(recent, sound, talker, outlet);
  const bool is_loud = talker.is_settled() && talker.is_clear() &&
                       recent.at(kAhead).power > kLowestDip * talker.level();
  loud_steps_ = is_loud ? std::min(loud_steps_ + 1, kAhead + 1) : 0;
  if (loud_steps_ > kAhead) mark_loud_run(recent, sounds, talker.level());

  const bool is_drowned = drowned_.at() && sound != Sound::kTone && sound != Sound::kMusic;
  finding_.follow(is_drowned, recent.now(), kRule, outlet);
  return is_drowned;
}

void DrowningFinder::mark_loud_run(const Recent& recent, const SoundFinder& sounds, float level) {
  float mean = 0, least = INFINITY;
  for (int offset = 0; offset <= kAhead; ++offset) {
    mean += recent.at(offset).power / (kAhead + 1),
        least = std::min(least, recent.at(offset).power);
  }
  const bool has_no_speech = sounds.speech().count(0, kAhead) <= kMostSpeechSteps;
  const bool is_hopeless = mean > kHopeless * level && least > kSteadyDip * mean;
  if ((has_no_speech && mean > kLeastDin * level) || is_hopeless) drowned_.mark_newest(kAhead + 1);
}

void DrowningFinder::follow_early_din(const Recent& recent, Sound sound, const Talker& talker,
                                      const Outlet& outlet) {
  const float power = recent.at().power;
  const bool is_steady =
      din_.steps == 0 || (power > kSteadyDip * din_.power() && kSteadyDip * power < din_.power());
  if (sound != Sound::kOther || !is_steady) din_ = {};
  if (sound == Sound::kOther && power > 0) {
    if (din_.steps++ == 0) din_.start = recent.now();
    din_.energy += power;
    if (din_.steps >= kShortestSteps && din_.energy > loudest_din_.energy) loudest_din_ = din_;
  }
  if (!talker.is_settled() || !talker.is_clear()) return;
  has_met_talker_ = true;
  if (loudest_din_.steps == 0 || loudest_din_.power() <= kLeastDin * talker.level() ||
      finding_.is_open())
    return;
  finding_.cover(loudest_din_.start * kStepMs, (loudest_din_.start + loudest_din_.steps) * kStepMs);
  finding_.announce(outlet);
  finding_.end(outlet);
}

void DrowningFinder::finish(const Outlet& outlet) { finding_.close(kRule, outlet); }

}  // namespace voxgauge::call
