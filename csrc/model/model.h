// What every scoring method provides. A model is immutable, so threads and streams can share it.
#pragma once

#include <array>
#include <bitset>
#include <cmath>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "dsp/audio.h"
#include "dsp/speech_level.h"

namespace voxgauge {

class ModelFile;
struct StepSums;
namespace neural {
class Trunk;
}

enum class Scale { kWideband, kNarrowband, kCalibrated, kFullband };

const char* name_of(Scale scale);
// Throws if there is no such scale.
Scale scale_named(const std::string& name);

// What a model rates: 0.5 to 12 s with no DC offset and an active power of one.
struct Speech : dsp::Audio {
  dsp::SpeechLevel level;  // What it had before.
};

// What a model makes of a span of speech.
struct Assessment {
  static constexpr int kStepMs = 40;
  double speech_s = 0;  // Zero if there was nothing to measure, and then the rest means nothing.
  double mos = 0;
  double deviation = 0;  // Standard deviation of a listening test's MOS around `mos`.
  // The values of the model's parameter_names(), and the weight of each of its class_names().
  std::array<float, 319> parameters{};
  std::array<float, 16> classes{};
  // From a method that can tell: the MOS lost to each cause, and the steps in which a decoder
  // concealed a loss. Step t is centred on t * kStepMs.
  std::array<float, 8> costs{};  // By voxgauge_cause_kind.
  std::bitset<320> concealed{};
  double sig = NAN, bak = NAN;  // P.835's ratings of the speech and of the background.
};

// A score as users get it, with its 90 % prediction interval.
struct Estimate {
  double mos = 0, low = 0, high = 0;

  static Estimate around(double mos, double deviation, double lowest, double highest);
};

class Model {
 public:
  Model(std::string id, std::string method, int rate_hz)
      : id_(std::move(id)), method_(std::move(method)), rate_hz_(rate_hz) {}
  // The file gives all three. The method can work at rates up to `most_rate_hz`.
  explicit Model(const ModelFile& file, int most_rate_hz = dsp::kTelephoneRateHz);
  virtual ~Model() = default;

  const std::string& id() const { return id_; }
  const std::string& method() const { return method_; }

  // The highest rate that it takes.
  int rate_hz() const { return rate_hz_; }
  // The first is the default.
  virtual std::vector<Scale> scales() const { return {Scale::kNarrowband}; }
  // The scale that rate() works on when asked for `scale`, before any calibration.
  virtual Scale assessed_scale(Scale scale) const { return scale; }
  virtual std::vector<std::string> parameter_names() const { return {}; }
  virtual std::vector<std::string> class_names() const { return {}; }

  // A model rates either windows of audio or, if it has a trunk, the sums over a span's steps. It
  // overrides the one that applies. The sums have a weight above zero.
  virtual const neural::Trunk* trunk() const { return nullptr; }
  virtual Assessment rate(const Speech& speech, Scale scale) const;
  virtual Assessment rate(const StepSums& sums, Scale scale) const;

  // Of a window, or of pooled windows.
  virtual Estimate estimate(const Assessment& rating) const {
    return Estimate::around(rating.mos, rating.deviation, 1, 5);
  }

  // In words, the ways in which a rated recording lies outside the method's range.
  virtual std::vector<std::string> flags(double /*duration_s*/, const dsp::SpeechLevel&) const {
    return {};
  }

 private:
  std::string id_, method_;
  int rate_hz_;
};

}  // namespace voxgauge
