// The latest samples of a party, by their place in the call. Nothing is moved to make room, so no
// push is slower than another.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/scratch.h"

namespace voxgauge {

class AudioRing {
 public:
  // A stretch in one piece. It owns a copy only if the stretch wraps around.
  struct View {
    std::span<const float> samples;
    Room<float> copy;
  };

  explicit AudioRing(std::int64_t capacity);

  // It holds the samples from start() up to end().
  std::int64_t start() const { return std::max(first_, end_ - capacity_); }
  std::int64_t end() const { return end_; }
  View view(std::int64_t start, std::int64_t end) const;
  // Where the run of equal samples that ends at `end` begins, or `least` if it begins earlier.
  std::int64_t flat_from(std::int64_t least, std::int64_t end) const;

  // The ring grows rather than lose a sample from `place` on.
  void keep_from(std::int64_t place) { needed_ = place; }
  void append(std::span<const float> samples);

 private:
  // As much of a stretch as lies in one piece.
  std::span<float> piece(std::int64_t start, std::int64_t end) const;
  void make_room(std::int64_t end);

  std::int64_t capacity_, first_ = 0, end_ = 0, needed_ = 0;
  std::unique_ptr<float[]> samples_;
};

}  // namespace voxgauge
