#include "neural/span_outputs.h"

#include <cmath>

namespace voxgauge::neural {

SpanOutputs::SpanOutputs(const ModelFile& file, net::Shape shape)
    : listener_deviation_(file.number("deviation")) {
  const net::Outputs outputs(file, "outputs", shape);
  for (const std::string& name : file.words("scales")) {
    scales_.push_back({scale_named(name), outputs.place(name),
                       outputs.place("log_deviation_" + name), outputs.place("band_cost_" + name),
                       file.number("clean_mos_" + name)});
    require(scales_.back().scale != Scale::kCalibrated, "names a scale that no network has");
  }
  require(!scales_.empty(), "names no scale");
  for (std::size_t i = 0; i < kCauses.size(); ++i) {
    if (outputs.has(kCauses[i].name))
      faults_.emplace_back(kCauses[i].id, outputs.place(kCauses[i].name));
  }
  if (outputs.has("sig")) sig_ = outputs.place("sig"), bak_ = outputs.place("bak");
}

std::vector<Scale> SpanOutputs::scales() const {
  std::vector<Scale> result;
  for (const ForScale& own : scales_) result.push_back(own.scale);
  return result;
}

Assessment SpanOutputs::read(const float* outputs, Scale scale, double speech_s,
                             double widening) const {
  const ForScale& own = *std::ranges::find(scales_, scale, &ForScale::scale);
  const float mos = outputs[own.mos];
  Assessment result{
      speech_s, mos,
      std::hypot(widening * std::exp(outputs[own.log_deviation]), listener_deviation_)};
  if (sig_) {
    result.sig = std::clamp(outputs[*sig_], 1.f, 5.f);
    result.bak = std::clamp(outputs[*bak_], 1.f, 5.f);
  }

  // What the score has lost against clean speech goes first to the narrow band, whose cost the
  // network states in points. The other causes share the rest in proportion to their odds.
  const float lost = std::max(0.f, own.clean_mos - std::max(1.f, mos));
  const float band_cost = std::min(std::max(outputs[own.band_cost], 0.f), lost);
  float most = -INFINITY, total = 0;
  for (const auto& [kind, place] : faults_) most = std::max(most, outputs[place]);
  for (const auto& [kind, place] : faults_) total += std::exp(outputs[place] - most);
  for (const auto& [kind, place] : faults_) {
    result.costs[int(kind)] = (lost - band_cost) * std::exp(outputs[place] - most) / total;
  }
  result.costs[VOXGAUGE_BANDWIDTH] = band_cost;
  return result;
}

}  // namespace voxgauge::neural
