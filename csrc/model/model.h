// What every scoring method provides. A model is immutable, so threads and streams can share it.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "dsp/speech_level.h"

namespace voxgauge {

enum class Scale { kWideband, kNarrowband, kCalibrated };

const char* name_of(Scale scale);
// Throws if there is no such scale.
Scale scale_named(const std::string& name);

struct Rating {
  double speech_s = 0;  // Zero if the window holds no speech, and then the rest means nothing.
  double mos = 0;
  double deviation = 0;  // Standard deviation of a listening test's MOS around `mos`.
  // The values of the model's parameter_names(), and the weight of each of its class_names().
  std::array<float, 319> parameters{};
  std::array<float, 16> classes{};
};

// A score as users get it, with its 90 % prediction interval.
struct Estimate {
  double mos = 0, low = 0, high = 0;

  static Estimate around(double mos, double deviation, double lowest, double highest);
};

class Model {
 public:
  Model(std::string id, std::string method) : id_(std::move(id)), method_(std::move(method)) {}
  virtual ~Model() = default;

  const std::string& id() const { return id_; }
  const std::string& method() const { return method_; }

  virtual int rate_hz() const = 0;
  // The first is the default.
  virtual std::vector<Scale> scales() const { return {Scale::kNarrowband}; }
  virtual std::vector<std::string> parameter_names() const { return {}; }
  virtual std::vector<std::string> class_names() const { return {}; }

  // Rates one window of 0.5 to 12 s at rate_hz(). It has no DC offset and an active power of one;
  // `level` is what it had before.
  virtual Rating rate(std::span<const float> window, const dsp::SpeechLevel& level,
                      Scale scale) const = 0;

  // Of a window, or of pooled windows.
  virtual Estimate estimate(const Rating& rating) const {
    return Estimate::around(rating.mos, rating.deviation, 1, 5);
  }

  // The ways in which a rated recording lies outside the range that the method is defined for.
  virtual std::vector<std::string> flags(double /*duration_s*/, const dsp::SpeechLevel&) const {
    return {};
  }

 private:
  std::string id_, method_;
};

}  // namespace voxgauge
