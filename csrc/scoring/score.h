// The result for a stretch of one party: a window, the latest 8 s, or the whole call.
#pragma once

#include <bitset>
#include <cmath>
#include <optional>

#include "model/model.h"
#include "scoring/notices.h"

namespace voxgauge {

// In order of precedence: a recording takes the first status that any of its windows has.
enum class Status { kOk, kTooShort, kNotSpeech, kNoSpeech };
inline constexpr std::array kStatusNames = {"ok", "too_short", "not_speech", "no_speech"};

inline constexpr double kLeastSpeechS = 0.5;

struct Options {
  Scale scale;
  bool srmr = false;
  // Whether a window may be rated ahead of time, and so perhaps in vain.
  bool rates_ahead = true;
};

// A value for each entry of kMeasures. NaN stands for not measured.
struct Measures : std::array<double, kMeasures.size()> {
  Measures() { fill(NAN); }
};

struct EventTotal {
  std::int64_t count = 0, total_ms = 0;
};
using EventTotals = std::array<EventTotal, kEvents.size()>;
using FindingCodes = std::bitset<kFindings.size()>;

struct Cause {
  voxgauge_cause_kind kind;
  double cost, share;  // In MOS points, and of all that was lost.
};

struct Score {
  struct Stretch {
    double start_s = 0, end_s = 0, mos = 0;
  };

  double start_s = 0, end_s = 0;
  Status status = Status::kNoSpeech;
  Scale scale = Scale::kWideband;  // Of the assessment, so never the calibrated one.
  Measures measures;
  // These hold only if the status is kOk.
  Assessment assessment;
  Estimate estimate;
  Stretch worst;
  // These are of the call so far, and empty for a window.
  EventTotals events{};
  FindingCodes findings;
  // The windows up to here were rated before it was clear that their voice is not this party's.
  double disowned_until_s = 0;

  // Writes the causes that matter, largest first, and returns how many. Clean speech has none.
  int causes(std::span<Cause, kCauses.size()> out) const;
  // The largest cause that someone could fix, which a telephone call's ordinary band is not.
  std::optional<voxgauge_cause_kind> main_cause() const;
  dsp::SpeechLevel level() const;
  bool is_too_quiet() const;
  bool is_too_loud() const;
};

// Whether a party with `speech_s` of speech was never heard, on a call where the other was.
bool is_one_way(double speech_s, double other_speech_s);

}  // namespace voxgauge
