#include "p563/p563_model.h"

#include <algorithm>

namespace voxgauge::p563 {

LinearMap::LinearMap(const ModelFile& file, const std::string& name)
    : offset_(file.number(name + ".offset")) {
  const std::vector<int> parameters = file.integers(name + ".parameters");
  const auto low = file.numbers(name + ".low", parameters.size());
  const auto high = file.numbers(name + ".high", parameters.size());
  const auto weights = file.numbers(name + ".weights", parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    require(parameters[i] >= 0 && parameters[i] < kParameterCount && low[i] <= high[i],
            "has a term out of range in '" + name + "'");
    terms_.push_back({parameters[i], low[i], high[i], weights[i]});
  }
}

double LinearMap::operator()(const Parameters& parameters) const {
  double sum = offset_;
  for (const Term& t : terms_)
    sum += double{t.weight} * (std::clamp(parameters[t.parameter], t.low, t.high) - t.low);
  return sum;
}

P563Model::P563Model(const ModelFile& file)
    : Model(file),
      analyser_(file),
      overall_(file, "overall"),
      class_weight_(file.number("overall.class_weight")),
      deviation_(file.number("deviation")) {
  for (const char* name : kClassNames) class_maps_.emplace_back(file, name);
}

std::vector<std::string> P563Model::parameter_names() const {
  return {kParameterNames.begin(), kParameterNames.end()};
}

std::vector<std::string> P563Model::class_names() const {
  return {kClassNames.begin(), kClassNames.end()};
}

Assessment P563Model::rate(const Speech& speech, Scale) const {
  const Analysis a = analyser_.analyse(speech.samples, speech.level);
  const double mos =
      class_weight_ * class_maps_[a.distortion_class](a.parameters) + overall_(a.parameters);
  Assessment rating{a.speech_s, mos, deviation_};
  std::ranges::copy(a.parameters, rating.parameters.begin());
  rating.classes[a.distortion_class] = 1;
  return rating;
}

std::vector<std::string> P563Model::flags(double duration_s, const dsp::SpeechLevel& level) const {
  std::vector<std::string> flags;
  if (duration_s * level.activity < 3) flags.push_back("under 3 s of active speech");
  if (duration_s > 20) flags.push_back("longer than 20 s");
  if (level.activity < 0.25 || level.activity > 0.75)
    flags.push_back("activity outside 25 to 75 %");
  if (level.dbov() < -36 || level.dbov() > -16) flags.push_back("level outside -36 to -16 dBov");
  for (std::string& flag : flags) flag = "outside P.563's range: " + flag;
  return flags;
}

}  // namespace voxgauge::p563
