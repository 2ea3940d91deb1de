#include "call/voice.h"

namespace voxgauge::call {
namespace {

constexpr int kPeakSteps = VoiceJudge::kPeakSteps;
// A talker's syllables peak about 6 dB over its level, and even a murmured "yes" passes the second.
constexpr float kPeakOverLevel = from_db(6), kOwnPeak = from_db(-8);
// Until the talker is settled, a voice this far under the rest of the call must peak this far over
// its own floor.
constexpr float kPeakUnderOthers = from_db(-10), kClearPeak = from_db(20);
constexpr int kSyllableSteps = 2;
constexpr float kCrowdOverFloor = from_db(10), kCrowdUnderTalker = from_db(-14);
// If the floor has fallen this far, a faint voice is the talker on a line that has lost gain.
constexpr float kFallenFloor = from_db(-10);

// Seconds of speech after which a distinct talker is no murmur, and a clear one is beyond doubt.
constexpr int kDistinctS = 2, kProvenS = 4;
constexpr float kMurmurUnderOthers = from_db(-15);
constexpr float kRealTalkerPeak = from_db(19);  // Over one that is not proven.
constexpr int kLeastAloneSteps = kStepsPerS / 2;

// The second highest power among these steps of speech, so that one click does not set it.
float voice_peak(const VoiceJudge::Scene& scene, int first, int last) {
  float highest = 0, second = 0;
  for (int offset = first; offset <= last; ++offset) {
    const bool is_voice = scene.sounds.speech().at(offset) && !scene.echo.alone().at(offset);
    const float power = is_voice ? scene.recent.at(offset).power : 0;
    second = std::max(second, std::min(highest, power)), highest = std::max(highest, power);
  }
  return second;
}

}  // namespace

bool VoiceJudge::is_own(const Scene& scene) const {
  const float peak = voice_peak(scene, -kPeakSteps, kPeakSteps);
  const bool has_echo = scene.echo.audible().any(-kPeakSteps, kPeakSteps);
  const bool stands_clear =
      peak > kClearPeak * scene.floor && scene.sounds.sure_speech().any(-kPeakSteps, kPeakSteps);
  if (peak < kOwnPeak * talker_.level()) {
    return scene.usual_floor < kFallenFloor * talker_.floor() && stands_clear && !has_echo;
  }
  if (talker_.is_settled()) {
    // The screen hears a crowd as speech in the talker's pauses too.
    const float nearby = scene.recent.peak_power(-kSyllableSteps, kSyllableSteps);
    return nearby > std::min(kCrowdOverFloor * scene.floor, kCrowdUnderTalker * talker_.level());
  }
  if (peak < kOwnPeak * voice_peak(scene, 0, kAhead) / kPeakOverLevel) return false;
  // Now and then an echo is louder than its path would have it.
  if (has_echo && peak < scene.level_around) return false;
  return stands_clear || peak > kPeakUnderOthers * scene.level_around;
}

bool VoiceJudge::accept(const Scene& scene) {
  if (!is_own(scene)) return false;
  const float power = scene.recent.at().power;
  last_spoken_ = scene.recent.now();
  if (!talker_.is_known()) first_spoken_ = last_spoken_;
  // Noise that has come over the talker says nothing of its level.
  const bool is_covered =
      talker_.is_settled() && talker_.is_clear() && scene.floor > kOwnPeak * talker_.level();
  if (!is_covered) talker_.add(power, scene.floor, last_spoken_);

  was_distinct_ |= talker_.is_distinct() && talker_.seconds() >= kDistinctS;
  is_proven_ |= talker_.is_clear() && talker_.seconds() >= kProvenS;
  spoke_before_echo_ |= first_spoken_ == last_spoken_ && !scene.echo.is_measured();
  const bool may_be_echo = scene.may_echo && power < scene.level_around;
  spoken_alone_ += !may_be_echo && power > Talker::kDistinct * scene.floor;
  return true;
}

bool VoiceJudge::speaks_within(int steps, const Scene& scene) const {
  if (!scene.sounds.speech().any(0, steps)) return false;
  return voice_peak(scene, 0, std::min(steps + kPeakSteps, kAhead)) > kOwnPeak * talker_.level();
}

float VoiceJudge::level(const Scene& scene) const {
  if (talker_.is_settled() || !scene.sounds.sure_speech().any(-kPeakSteps, kAhead))
    return talker_.level();
  return std::max(talker_.level(), voice_peak(scene, -kPeakSteps, kAhead) / kPeakOverLevel);
}

bool VoiceJudge::is_mistaken(const Scene& scene) const {
  if (spoke_before_echo_ && spoken_alone_ < kLeastAloneSteps && scene.echo.is_measured())
    return true;
  if (!talker_.is_known() || is_proven_) return false;
  const float murmur = std::max(talker_.level(), talker_.floor());
  if (!was_distinct_ && !talker_.is_distinct() && murmur < kMurmurUnderOthers * scene.level_around)
    return true;

  // A far louder voice is the real talker. But if the floor has risen too, then so has the gain.
  const bool is_new_voice = talker_.is_settled() || scene.recent.now() - last_spoken_ > kPeakSteps;
  return is_new_voice && scene.sounds.sure_speech().at() && scene.floor < kPeakOverLevel * murmur &&
         voice_peak(scene, 0, kPeakSteps) > kRealTalkerPeak * murmur;
}

}  // namespace voxgauge::call
