// The `anique` method: frame, mute and non-speech distortion add up (thesis eq. 2.2 to 2.4).
#pragma once

#include "anique/mutes.h"
#include "dsp/filter.h"
#include "model/model.h"

namespace voxgauge::anique {

class AniqueModel : public Model {
 public:
  explicit AniqueModel(const ModelFile& file);

  std::vector<std::string> parameter_names() const override {
    return {"frame_distortion", "mute_distortion", "non_speech_distortion"};
  }
  Assessment rate(const Speech& speech, Scale) const override;

  const MuteDetector& mute_detector() const { return mute_detector_; }

 private:
  double mute_distortion(std::span<const Mute> mutes, double duration_s) const;

  net::Perceptron frame_network_;
  MuteDetector mute_detector_;
  std::vector<float> mute_impact_;   // p1, p2 and tau in seconds.
  std::vector<float> burst_impact_;  // q1 and q2.
  double deviation_;
};

}  // namespace voxgauge::anique
