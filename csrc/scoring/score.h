// The verdict on a stretch of one channel: a window, or a whole recording.
#pragma once

#include <string>
#include <vector>

#include "inspection/measures.h"
#include "model/model.h"

namespace voxgauge {

// In order of precedence: a recording takes the first status that any of its windows has.
enum class Status { kOk, kTooShort, kNotSpeech, kNoSpeech };
inline constexpr std::array kStatusNames = {"ok", "too_short", "not_speech", "no_speech"};

inline constexpr double kLeastSpeechS = 0.5;

struct Cause {
  CauseKind kind;
  double cost, share;  // In MOS points, and of all that was lost.
};

struct Score {
  struct Stretch {
    double start_s = 0, end_s = 0, mos = 0;
  };

  double start_s = 0, end_s = 0;
  Status status = Status::kNoSpeech;
  Measures measures;
  // These hold only if the status is kOk.
  Assessment rating;
  Estimate estimate;
  Stretch worst;

  // Writes the causes that matter, largest first, and returns how many. Clean speech has none.
  int causes(std::span<Cause, kCauseNames.size()> out) const;
  bool is_too_quiet() const;
  bool is_too_loud() const;
};

// Whether a party with `speech_s` of speech was never heard, on a call where the other was.
bool is_one_way(double speech_s, double other_speech_s);

}  // namespace voxgauge
