// The verdict on a stretch of one channel: a window, or a whole recording.
#pragma once

#include <algorithm>
#include <cstdint>

#include "dsp/speech_level.h"
#include "model/model.h"

namespace voxgauge {

// In order of precedence: a recording takes the first status that any of its windows has.
enum class Status { kOk, kTooShort, kNotSpeech, kNoSpeech };

struct Score {
  std::int64_t start = 0, end = 0;  // In samples at `rate_hz`, the model's rate.
  int rate_hz = 1;
  Status status = Status::kNoSpeech;
  Rating rating;  // This and `estimate` hold only if the status is kOk.
  dsp::SpeechLevel level;
  Estimate estimate{};

  double start_s() const { return double(start) / rate_hz; }
  double end_s() const { return double(end) / rate_hz; }
};

}  // namespace voxgauge
