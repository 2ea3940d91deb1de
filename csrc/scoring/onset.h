// Finds where a party's sound begins, after any digital silence.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace voxgauge {

class OnsetFinder {
 public:
  // The rounding noise that a resampler leaves in silence lies under this.
  static constexpr float kFloor = 1e-6f;
  // Zeros are always silence. Another value, such as A-law's idle code, is if it lasts so long.
  static constexpr int kLeastIdleMs = 50;
  static constexpr int kOpeningMs = 100;

  explicit OnsetFinder(int rate_hz) {
    opening_.reserve(opening_size_ = rate_hz * kOpeningMs / 1000);
  }

  // Takes samples until the onset is known, and returns those that are left.
  std::span<const float> push(std::span<const float> samples);
  // No more will come.
  void finish();

  // All before this sample is digital silence. Once there is an onset, it is the first that is not.
  std::int64_t silence_end() const { return run_start_ + (is_flat() ? run_size_ : 0); }
  float silence_value() const { return silence_value_; }
  // Where the sound first amounts to something. Unlike the end of the silence, it hardly moves with
  // the ringing of whatever resampled the audio.
  std::optional<std::int64_t> onset() const { return onset_; }
  // The samples that it has taken from the onset on.
  std::span<const float> held() const { return std::span(opening_).subspan(*onset_ - run_start_); }

 private:
  bool is_flat() const;

  std::int64_t run_start_ = 0, run_size_ = 0;  // The latest run of equal samples.
  float run_value_ = 0, silence_value_ = 0;
  std::vector<float> opening_;  // The first samples that are not silence.
  std::size_t opening_size_;
  std::optional<std::int64_t> onset_;
};

}  // namespace voxgauge
