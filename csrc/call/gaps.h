// Finds the stretches where a signal stops faster than any talker or room can, and says how each
// opened and closed. Whether a gap is a fault is for DropoutJudge to say.
#pragma once

#include <optional>

#include "call/levels.h"

namespace voxgauge::call {

// Its places and lengths are in blocks.
struct Silence {
  std::int64_t start, end;
  std::int64_t lead;  // From the last speech to its start.
  float level;        // The mean range just before it.
  float ceiling;      // The range that ends it.
  bool is_dead;       // It holds far less than the line's own noise.
  bool is_flat;       // It holds next to nothing.
  bool cut_speech, cut_loud_speech;
  // These are known once it has ended.
  bool resumes_abruptly = false, resumes_in_speech = false, speech_follows = false;

  std::int64_t length_ms() const { return (end - start) * kBlockMs; }
  std::int64_t lead_ms() const { return lead * kBlockMs; }
};

class GapFinder {
 public:
  class Listener {
   public:
    virtual void on_silence(const Silence& silence) = 0;
    // A pause between two sounds at the talker's level, with no gap in it.
    virtual void on_live_pause(std::int64_t length_ms) = 0;

   protected:
    ~Listener() = default;
  };

  // Works through the step being judged. `level` is the power of the party's speech.
  void advance(const Recent& recent, float level, Listener& listener);

  // The one that has not ended yet.
  const std::optional<Silence>& open() const { return open_; }
  // How many blocks of that step lay in a dead gap.
  int dead_blocks() const { return dead_blocks_; }
  // For how long the line has been live with no speech.
  std::int64_t live_pause_ms(const Recent& recent) const;

 private:
  using Ranges = decltype(Recent::ranges);

  std::optional<Silence> opening_at(const Ranges& ranges, std::int64_t start) const;
  void close(const Ranges& ranges, Listener& listener);
  void note_sound(const Ranges& ranges, std::int64_t first, float range, Listener& listener);
  float speech_range() const;

  std::optional<Silence> open_;
  std::int64_t next_ = 0;  // The first block that has not been looked at.
  std::int64_t last_speech_ = kNever, last_gap_end_ = 0;
  int dead_blocks_ = 0;
  float rms_ = 0;  // Of the speech.
  Floor floor_;    // The mean range of the line's noise.
  // Music or a din raises that floor, and their end is no gap. This one hardly rises.
  float lowest_floor_ = INFINITY;
  std::int64_t last_dip_ = kNever;  // When the line was last flat without being in a gap.
  float quantum_ = INFINITY;        // The least range above zero: one step of the line's quantiser.
};

}  // namespace voxgauge::call
