// Mutes and dead air: the signal stops faster than a talker can, and stays flat. Flat is judged by
// the range of the samples, so A-law's idle pattern and an offset count as silence.
#pragma once

#include <optional>

#include "inspection/excerpt.h"
#include "scoring/notices.h"

namespace voxgauge::inspection {

// Follows one channel, window by window.
class DropoutFinder {
 public:
  static constexpr int kLookaheadMs = 1200;

  // `audio` is a window from `start_ms`, and up to kLookaheadMs after it. Returns the dropouts that
  // are now complete. New ones are only sought in a window that has an excerpt.
  Scratch<Event> find(dsp::Audio audio, std::int64_t start_ms, const Excerpt* excerpt);
  // The one that lasted to the end, if any.
  std::optional<Event> finish(std::int64_t end_ms) const;

 private:
  struct Unfinished {
    std::int64_t start_ms;
    float ceiling;
    bool cut_speech;
  };

  std::optional<Unfinished> unfinished_;
  std::int64_t covered_ms_ = 0;  // The end of the last one found.
};

}  // namespace voxgauge::inspection
