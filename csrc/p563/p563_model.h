// The `p563` method: a linear map for the window's distortion class, then one that all share.
#pragma once

#include "model/model.h"
#include "p563/analyser.h"

namespace voxgauge::p563 {

// An offset, plus weighted parameters that are each held between two limits.
class LinearMap {
 public:
  LinearMap(const ModelFile& file, const std::string& name);
  double operator()(const Parameters& parameters) const;

 private:
  struct Term {
    int parameter;
    float low, high, weight;
  };
  double offset_;
  std::vector<Term> terms_;
};

class P563Model : public Model {
 public:
  explicit P563Model(const ModelFile& file);

  std::vector<std::string> parameter_names() const override;
  std::vector<std::string> class_names() const override;
  Assessment rate(const Speech& speech, Scale) const override;
  std::vector<std::string> flags(double duration_s, const dsp::SpeechLevel& level) const override;

 private:
  Analyser analyser_;
  std::vector<LinearMap> class_maps_;
  LinearMap overall_;
  double class_weight_, deviation_;
};

}  // namespace voxgauge::p563
