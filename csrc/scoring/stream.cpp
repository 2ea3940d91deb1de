#include "scoring/stream.h"

#include <cmath>
#include <cstdio>
#include <limits>

#include "base/error.h"
#include "dsp/envelope.h"
#include "simd/dispatch.h"

namespace voxgauge {
namespace {

constexpr std::size_t kWindowS = 8, kShortestTailS = 4;
constexpr double kLeastSpeechS = 0.5;
// Under this a channel holds at most crosstalk and the last few bits of its converter.
constexpr double kSilenceDbov = -70;
// Sound that is not speech counts as an idle line up to here, and as `not_speech` above.
constexpr double kIdleDbov = -50;
constexpr std::size_t kBlock = 2048;

// Calls take(block, position) on the samples as contiguous floats.
template <class Sample, class Take>
void for_each_block(const Sample* samples, std::size_t count, std::ptrdiff_t stride, Take take) {
  constexpr float kScale =
      std::is_integral_v<Sample> ? -1 / float(std::numeric_limits<Sample>::min()) : 1;
  alignas(64) float block[kBlock];
  for (std::size_t start = 0; start < count; start += kBlock) {
    const std::ptrdiff_t size = std::min(kBlock, count - start);
    const Sample* first = samples + std::ptrdiff_t(start) * stride;
    if constexpr (std::is_same_v<Sample, float>) {
      if (stride == 1) {
        take(std::span(first, size), start);
        continue;
      }
    }
    for (std::ptrdiff_t i = 0; i < size; ++i) block[i] = float(first[i * stride]) * kScale;
    take(std::span<const float>(block, size), start);
  }
}

// Of a normalised window. Speech that a method infers inside a gap does not make a clip rateable.
double audible_s(std::span<const float> window, int rate_hz) {
  constexpr float kLeastMagnitude = 0.01f;
  const auto frames = dsp::frame_magnitudes(window, rate_hz / 100);
  return std::ranges::count_if(frames, [](float m) { return m > kLeastMagnitude; }) / 100.0;
}

void check_samples(std::span<const float> block, std::int64_t position, int rate_hz) {
  const simd::Moments moments = simd::kernels().moments(block.data(), block.size());
  if (std::isfinite(moments.sum) && moments.peak <= kMaxMagnitude) return;
  const auto bad =
      std::ranges::find_if(block, [](float x) { return !(std::abs(x) <= kMaxMagnitude); });
  const double time_s = double(position + (bad - block.begin())) / rate_hz;
  char message[200];
  if (std::isfinite(*bad)) {
    std::snprintf(message, sizeof message,
                  "the sample at %.3f s is %g, far outside -1 to 1; divide floats by their full "
                  "scale (32768 for 16-bit audio), or pass integers",
                  time_s, *bad);
  } else {
    std::snprintf(message, sizeof message, "the sample at %.3f s is %s", time_s,
                  std::isnan(*bad) ? "NaN" : "infinite");
  }
  throw Error(Error::Kind::kAudio, message);
}

}  // namespace

Stream::Stream(std::shared_ptr<const Model> model, int rate_hz, Scale scale)
    : model_(std::move(model)),
      rate_hz_(rate_hz),
      scale_(scale),
      resampler_(rate_hz, model_->rate_hz()),
      pool_(model_->rate_hz()) {
  if (std::ranges::count(model_->scales(), scale) == 0) {
    throw Error(Error::Kind::kArgument,
                model_->id() + " does not offer the " + name_of(scale) + " scale");
  }
  pending_.reserve((kWindowS + kShortestTailS) * model_->rate_hz() +
                   kBlock * model_->rate_hz() / rate_hz + 1);
}

template <class Sample>
void Stream::push(const Sample* samples, std::size_t count, std::ptrdiff_t stride,
                  std::vector<Score>& windows) {
  check_open();
  if constexpr (std::is_floating_point_v<Sample>) {
    for_each_block(samples, count, stride, [&](std::span<const float> block, std::size_t start) {
      check_samples(block, received_ + start, rate_hz_);
    });
  }
  for_each_block(samples, count, stride, [&](std::span<const float> block, std::size_t) {
    resampler_.push(block, pending_);
    rate_full_windows(windows);
  });
  received_ += count;
}

template void Stream::push(const std::int16_t*, std::size_t, std::ptrdiff_t, std::vector<Score>&);
template void Stream::push(const std::int32_t*, std::size_t, std::ptrdiff_t, std::vector<Score>&);
template void Stream::push(const float*, std::size_t, std::ptrdiff_t, std::vector<Score>&);
template void Stream::push(const double*, std::size_t, std::ptrdiff_t, std::vector<Score>&);

Score Stream::finish(std::vector<Score>& windows) {
  check_open();
  finished_ = true;
  resampler_.finish(pending_);
  rate_full_windows(windows);
  rate_window(pending_.size(), windows);
  Score whole = pool_.result();
  whole.estimate = model_->estimate(whole.rating);
  return whole;
}

void Stream::check_open() const {
  if (finished_) throw Error(Error::Kind::kArgument, "the stream has been finished");
}

void Stream::rate_full_windows(std::vector<Score>& windows) {
  while (pending_.size() >= (kWindowS + kShortestTailS) * model_->rate_hz()) {
    rate_window(kWindowS * model_->rate_hz(), windows);
  }
}

void Stream::rate_window(std::size_t size, std::vector<Score>& windows) {
  const int rate_hz = model_->rate_hz();
  const std::span window(pending_.data(), size);
  Score score{.start = rated_,
              .end = rated_ + std::ssize(window),
              .rate_hz = rate_hz,
              .rating{},
              .level = dsp::speech_level(window, rate_hz)};
  if (size < kLeastSpeechS * rate_hz) {
    score.status = Status::kTooShort;
  } else if (score.level.dbov() >= kSilenceDbov) {
    dsp::normalise(window, score.level, window.data());
    score.rating = model_->rate(window, score.level, scale_);
    if (!std::isfinite(score.rating.mos + score.rating.deviation + score.rating.speech_s)) {
      throw Error(Error::Kind::kModel, "the model's weights overflow");
    }
    score.rating.mos = std::clamp(score.rating.mos, 1.0, 5.0);
    score.estimate = model_->estimate(score.rating);
    score.status = std::min(score.rating.speech_s, audible_s(window, rate_hz)) >= kLeastSpeechS
                       ? Status::kOk
                   : score.rating.speech_s > 0      ? Status::kTooShort
                   : score.level.dbov() > kIdleDbov ? Status::kNotSpeech
                                                    : Status::kNoSpeech;
  }
  pending_.erase(pending_.begin(), pending_.begin() + size);
  rated_ = score.end;
  pool_.add(score);
  windows.push_back(score);
}

}  // namespace voxgauge
