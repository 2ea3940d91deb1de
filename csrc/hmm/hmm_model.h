// The `hmm` method, Chen and Parsa's BM-NiSQE: one Markov model for each class of quality, and the
// mean of the classes' scores under their posterior (eq. 3 and 7).
#pragma once

#include "hmm/bark_features.h"
#include "hmm/markov_model.h"
#include "model/model.h"

namespace voxgauge::hmm {

class HmmModel : public Model {
 public:
  explicit HmmModel(const ModelFile& file);

  std::vector<std::string> class_names() const override;
  Assessment rate(const Speech& speech, Scale) const override;

 private:
  struct QualityClass {
    int index;
    MarkovModel model;
    double mos, log_prior;
  };

  BarkFeatures features_;
  bool full_;
  std::vector<float> mean_, scale_;  // Standardise the features, for the sake of single precision.
  // The log-likelihood per frame is multiplied by this. Zero leaves it untempered, as in the paper.
  double sharpness_;
  double deviation_;
  std::vector<QualityClass> classes_;  // Those that training had recordings of.
};

}  // namespace voxgauge::hmm
