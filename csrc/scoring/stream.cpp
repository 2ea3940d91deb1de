#include "scoring/stream.h"

#include <limits>

#include "base/error.h"

namespace voxgauge {
namespace {

constexpr std::size_t kWindowS = 8, kShortestTailS = 4;
constexpr std::size_t kBlock = dsp::Resampler::kMaxInput;
static_assert(inspection::DropoutFinder::kLookaheadMs <= 1000 * kShortestTailS);
static_assert(1000 * (kWindowS + kShortestTailS) / Assessment::kStepMs <
              Assessment().concealed.size());

}  // namespace

Stream::Stream(std::shared_ptr<const Model> model, int rate_hz, Options options)
    : judge_(std::move(model), options),
      input_rate_hz_(rate_hz),
      rate_hz_(rate_hz == dsp::kTelephoneRateHz ? rate_hz : dsp::kWideRateHz),
      resampler_(rate_hz, rate_hz_) {
  pending_.reserve((kWindowS + kShortestTailS) * rate_hz_ + kBlock * rate_hz_ / rate_hz + 2);
}

void Stream::push(const Samples& samples, Listener& listener) {
  check_open();
  samples.check(double(received_) / input_rate_hz_, input_rate_hz_);
  state_ = State::kFailed;
  alignas(64) float buffer[kBlock];
  for (std::size_t start = 0; start < samples.count; start += kBlock) {
    resampler_.push(samples.read(start, buffer), pending_);
    rate_full_windows(listener);
  }
  received_ += samples.count;
  state_ = State::kOpen;
}

void Stream::finish(Listener& listener) {
  check_open();
  state_ = State::kFinished;
  resampler_.finish(pending_);
  rate_full_windows(listener);
  rate_window(pending_.size(), listener);
}

Score Stream::result() const {
  Score whole = pool_.result();
  whole.estimate = model().estimate(whole.rating);
  return whole;
}

void Stream::check_open() const {
  if (state_ == State::kOpen) return;
  throw Error(Error::Kind::kState, state_ == State::kFinished
                                       ? "the stream has been finished"
                                       : "the stream failed earlier, and takes nothing more");
}

void Stream::rate_full_windows(Listener& listener) {
  while (pending_.size() >= (kWindowS + kShortestTailS) * rate_hz_) {
    rate_window(kWindowS * rate_hz_, listener);
  }
}

void Stream::rate_window(std::size_t size, Listener& listener) {
  const scratch::Scope scope;
  const std::span<const float> audio(pending_);
  const bool is_last = size == audio.size();
  const std::size_t lookahead = is_last ? 0 : dropouts_.kLookaheadMs * rate_hz_ / 1000;
  const std::int64_t start_ms = 1000 * rated_s_, end_ms = start_ms + 1000 * size / rate_hz_;

  const Verdict verdict = judge_({audio.first(size), rate_hz_}, rated_s_);
  for (const Event& e : verdict.events) {
    timeline_.add({e.kind, start_ms + e.start_ms, start_ms + e.end_ms}, listener);
  }
  const auto* conversation = verdict.conversation ? &*verdict.conversation : nullptr;
  for (const Event& e :
       dropouts_.find({audio.first(size + lookahead), rate_hz_}, start_ms, conversation)) {
    timeline_.add(e, listener);
  }
  if (const auto last = dropouts_.finish(end_ms); last && is_last) timeline_.add(*last, listener);
  timeline_.advance(is_last ? std::numeric_limits<std::int64_t>::max() : end_ms, listener);

  pending_.erase(pending_.begin(), pending_.begin() + size);
  rated_s_ += kWindowS;
  pool_.add(verdict.score);
  listener.on_window(verdict.score);
}

}  // namespace voxgauge
