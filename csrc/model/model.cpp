#include "model/model.h"

#include <algorithm>

#include "base/error.h"
#include "model/model_file.h"

namespace voxgauge {
namespace {

constexpr std::array kScaleNames = {"wideband", "narrowband", "calibrated", "fullband"};

}  // namespace

const char* name_of(Scale scale) { return kScaleNames[int(scale)]; }

Scale scale_named(const std::string& name) {
  const auto found = std::find(kScaleNames.begin(), kScaleNames.end(), name);
  if (found == kScaleNames.end())
    throw Error(Error::Kind::kArgument, "there is no scale named '" + name + "'");
  return Scale(found - kScaleNames.begin());
}

Model::Model(const ModelFile& file, int most_rate_hz)
    : Model(file.text("id"), file.text("method"), file.analysis_rate_hz(most_rate_hz)) {}

Assessment Model::rate(const Speech&, Scale) const {
  throw Error(Error::Kind::kModel, id() + " rates steps, not windows");
}

Assessment Model::rate(const StepSums&, Scale) const {
  throw Error(Error::Kind::kModel, id() + " rates windows, not steps");
}

Estimate Estimate::around(double mos, double deviation, double lowest, double highest) {
  constexpr double kZ90 = 1.645;
  mos = std::clamp(mos, lowest, highest);
  return {mos, std::max(lowest, mos - kZ90 * deviation), std::min(highest, mos + kZ90 * deviation)};
}

}  // namespace voxgauge
