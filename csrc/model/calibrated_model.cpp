#include "model/calibrated_model.h"

#include <algorithm>
#include <cmath>

namespace voxgauge {

CalibratedModel::CalibratedModel(const ModelFile& file, std::shared_ptr<const Model> base)
    : Model(base->id(), base->method(), base->rate_hz()),
      base_(std::move(base)),
      base_scale_(scale_named(file.text("calibration.scale"))),
      curve_(file.tensor("calibration.curve", 1).values),
      limits_(file.numbers("calibration.limits", 2)),
      deviation_(file.number("calibration.deviation")) {
  require(std::ranges::count(base_->scales(), base_scale_) == 1 && curve_.size() >= 2 &&
              std::ranges::is_sorted(curve_) && limits_[0] < limits_[1] && deviation_ >= 0,
          "has a calibration that does not fit it");
}

Estimate CalibratedModel::estimate(const Assessment& rating) const {
  const double place = std::clamp((rating.mos - 1) / 4, 0.0, 1.0) * (curve_.size() - 1);
  const std::size_t below = std::min<std::size_t>(place, curve_.size() - 2);
  return Estimate::around(std::lerp(curve_[below], curve_[below + 1], place - below), deviation_,
                          limits_[0], limits_[1]);
}

}  // namespace voxgauge
