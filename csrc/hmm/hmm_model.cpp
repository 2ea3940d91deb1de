#include "hmm/hmm_model.h"

#include <algorithm>
#include <cmath>

#include "dsp/voice_activity.h"

namespace voxgauge::hmm {
namespace {

constexpr std::array kClassNames = {"mos_1.0", "mos_1.5", "mos_2.0", "mos_2.5", "mos_3.0",
                                    "mos_3.5", "mos_4.0", "mos_4.5", "mos_5.0"};

BarkFeatures read_features(const ModelFile& file) {
  const std::vector<int> settings = file.integers("features");
  require(settings.size() == 3 && settings[2] >= 0 && settings[2] <= BarkFeatures::kMaxDifferences,
          "has unknown feature settings");
  return {settings[0] != 0, settings[1] != 0, settings[2]};
}

}  // namespace

HmmModel::HmmModel(const ModelFile& file)
    : Model(file),
      features_(read_features(file)),
      full_(file.text("covariance") == "full"),
      mean_(file.numbers("features.mean", features_.dimensions())),
      scale_(file.numbers("features.scale", features_.dimensions())),
      sharpness_(file.number("sharpness")),
      deviation_(file.number("deviation")) {
  for (int index = 0; index < std::ssize(kClassNames); ++index) {
    const std::string name = kClassNames[index];
    if (!file.has_tensor(name + ".emissions")) continue;
    classes_.push_back({index,
                        {file.tensor(name + ".starts", 1), file.tensor(name + ".transitions", 2),
                         file.tensor(name + ".emissions", 3)},
                        file.number(name + ".mos"),
                        file.number(name + ".log_prior")});
    require(classes_.back().model.terms() == term_count(features_.dimensions(), full_),
            "has a class that does not fit the features");
  }
  require(!classes_.empty(), "has no classes");
}

std::vector<std::string> HmmModel::class_names() const {
  return {kClassNames.begin(), kClassNames.end()};
}

Assessment HmmModel::rate(const Speech& speech, Scale) const {
  const std::size_t dimensions = features_.dimensions();
  Scratch<float> frames = features_(speech.samples);
  for (std::size_t i = 0; i < frames.size(); i += dimensions) {
    for (std::size_t d = 0; d < dimensions; ++d)
      frames[i + d] = (frames[i + d] - mean_[d]) * scale_[d];
  }
  const Scratch<float> terms = terms_of(frames, dimensions, full_);
  const double weight = sharpness_ > 0 ? sharpness_ * dimensions / frames.size() : 1;
  Scratch<double> shares;
  for (const QualityClass& c : classes_)
    shares.push_back(weight * c.model.log_likelihood(terms) + c.log_prior);
  const double most = std::ranges::max(shares);
  double total = 0;
  for (double& share : shares) total += share = std::exp(share - most);

  Assessment rating{dsp::VoiceActivity(speech.samples).speech_s(), 0, deviation_};
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    rating.classes[classes_[i].index] = shares[i] / total;
    rating.mos += shares[i] / total * classes_[i].mos;
  }
  return rating;
}

}  // namespace voxgauge::hmm
