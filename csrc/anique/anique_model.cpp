#include "anique/anique_model.h"

#include <algorithm>
#include <cmath>

#include "anique/articulation.h"
#include "anique/non_speech.h"

namespace voxgauge::anique {

AniqueModel::AniqueModel(const ModelFile& file)
    : Model(file),
      frame_network_(file, "frames", kFrameFeatures),
      mute_detector_(file),
      mute_impact_(file.numbers("mutes.impact", 3)),
      burst_impact_(file.numbers("bursts.impact", 2)),
      deviation_(file.number("deviation")) {
  require(mute_impact_[2] > 0, "needs a positive time constant in 'mutes.impact'");
}

double AniqueModel::mute_distortion(std::span<const Mute> mutes, double duration_s) const {
  double sum = 0;
  for (const auto [start_s, end_s] : mutes) {
    const double impact = mute_impact_[0] * std::log2(1000 * (end_s - start_s)) + mute_impact_[1];
    sum += std::max(0.0, impact) * std::exp((end_s - duration_s) / mute_impact_[2]);
  }
  return sum;
}

Assessment AniqueModel::rate(const Speech& speech, Scale) const {
  const Scratch<float> heard = as_heard(speech.samples);
  const Articulation articulation(heard);
  const Scratch<float> logits = frame_network_(articulation.features);
  float frames = 0;
  for (std::size_t t = 0; t < logits.size(); ++t)
    frames += articulation.weights[t] / (1 + std::exp(-logits[t]));

  const PowerTrack track(heard);
  const float mutes = mute_distortion(mute_detector_.detect(heard, track), speech.seconds());
  const double power = burst_power(track);
  const float bursts = power > 0 ? std::max(0.0, burst_impact_[0] * power + burst_impact_[1]) : 0;
  return {articulation.speech_s,
          4.5 - 3.5 * std::min(frames + mutes + bursts, 1.f),
          deviation_,
          {frames, mutes, bursts}};
}

}  // namespace voxgauge::anique
