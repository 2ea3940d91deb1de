// Any model, with a monotone map from one of its scales to a user's own. Windows are pooled first
// and mapped after, as the recordings were that the map was fitted on.
#pragma once

#include "model/model.h"
#include "model/model_file.h"

namespace voxgauge {

class CalibratedModel : public Model {
 public:
  CalibratedModel(const ModelFile& file, std::shared_ptr<const Model> base);

  std::vector<Scale> scales() const override { return {Scale::kCalibrated}; }
  Scale assessed_scale(Scale) const override { return base_scale_; }
  std::vector<std::string> parameter_names() const override { return base_->parameter_names(); }
  std::vector<std::string> class_names() const override { return base_->class_names(); }
  Assessment rate(const Speech& speech, Scale) const override {
    return base_->rate(speech, base_scale_);
  }
  const neural::Trunk* trunk() const override { return base_->trunk(); }
  Assessment rate(const StepSums& sums, Scale) const override {
    return base_->rate(sums, base_scale_);
  }
  std::vector<std::string> flags(double duration_s, const dsp::SpeechLevel& level) const override {
    return base_->flags(duration_s, level);
  }
  Estimate estimate(const Assessment& rating) const override;

 private:
  std::shared_ptr<const Model> base_;
  Scale base_scale_;
  std::vector<float> curve_;   // At even steps from MOS 1 to 5.
  std::vector<float> limits_;  // The ends of the user's scale.
  double deviation_;
};

}  // namespace voxgauge
