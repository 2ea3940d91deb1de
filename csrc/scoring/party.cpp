#include "scoring/party.h"

#include <limits>

#include "dsp/statistics.h"

namespace voxgauge {
namespace {

constexpr std::size_t kWindowS = 8, kShortestTailS = 4;
constexpr std::size_t kBlock = dsp::Resampler::kMaxInput;

}  // namespace

Party::Party(int index, std::shared_ptr<const Model> model, int rate_hz, Options options)
    : index_(index),
      analyser_(std::move(model), options),
      input_rate_hz_(rate_hz),
      rate_hz_(rate_hz == dsp::kTelephoneRateHz ? rate_hz : dsp::kWideRateHz),
      resampler_(rate_hz, rate_hz_),
      ledger_(index) {
  pending_.reserve((kWindowS + kShortestTailS) * rate_hz_ + kBlock * rate_hz_ / rate_hz + 2);
}

void Party::push(const Samples& samples, Listener& listener) {
  alignas(64) float buffer[kBlock];
  for (std::size_t start = 0; start < samples.count; start += kBlock) {
    resampler_.push(samples.read(start, buffer), pending_);
    rate_full_windows(listener);
  }
  received_ += samples.count;
}

void Party::pass(double seconds, Listener& listener) {
  owed_samples_ += seconds * input_rate_hz_;
  const std::size_t count = std::max<long long>(0, std::llround(owed_samples_));
  owed_samples_ -= count;
  const float zero = 0;
  push({Encoding::kFloat, &zero, count, 0}, listener);
}

void Party::finish(Listener& listener) {
  resampler_.finish(pending_);
  rate_full_windows(listener);
  rate_window(pending_.size(), listener);

  const Score whole = result();
  if (whole.status != Status::kOk) return;
  Finding finding{
      VOXGAUGE_FINDING_TOO_QUIET, 0, std::llround(1000 * whole.end_s), {whole.level().dbov()}};
  if (whole.is_too_loud()) finding.code = VOXGAUGE_FINDING_TOO_LOUD;
  if (whole.is_too_quiet() || whole.is_too_loud()) ledger_.tell(finding, VOXGAUGE_ENDED, listener);
  for (const std::string& flag : model().flags(whole.end_s, whole.level())) {
    finding.code = VOXGAUGE_FINDING_OUTSIDE_RANGE, finding.detail = flag.c_str();
    ledger_.tell(finding, VOXGAUGE_ENDED, listener);
  }
}

Score Party::result() const {
  Score whole = totals_.result();
  whole.scale = analyser_.scale();
  whole.estimate = model().estimate(whole.assessment);
  if (whole.status == Status::kOk) {
    whole.measures[VOXGAUGE_MEASURE_SNR_DB] = dsp::decibels(speech_energy_ / noise_energy_);
    whole.measures[VOXGAUGE_MEASURE_NOISE_LEVEL_DBOV] =
        dsp::decibels(noise_energy_ / whole.assessment.speech_s);
  }
  ledger_.report(whole);
  return whole;
}

Score Party::current() const {
  const scratch::Scope scope;
  const auto audio = std::span(pending_).last(std::min(pending_.size(), kWindowS * rate_hz_));
  Score score =
      analyser_({audio, rate_hz_}, rated_s_ + double(pending_.size() - audio.size()) / rate_hz_)
          .score;
  ledger_.report(score);
  return score;
}

void Party::rate_full_windows(Listener& listener) {
  while (pending_.size() >= (kWindowS + kShortestTailS) * rate_hz_) {
    rate_window(kWindowS * rate_hz_, listener);
  }
}

void Party::rate_window(std::size_t size, Listener& listener) {
  const scratch::Scope scope;
  const std::span<const float> audio(pending_);
  const bool is_last = size == audio.size();
  const std::size_t lookahead = is_last ? 0 : dropouts_.kLookaheadMs * rate_hz_ / 1000;
  const std::int64_t start_ms = 1000 * rated_s_, end_ms = start_ms + 1000 * size / rate_hz_;

  const Verdict verdict = analyser_({audio.first(size), rate_hz_}, rated_s_);
  for (const Event& e : verdict.events) {
    ledger_.add_piece({e.kind, start_ms + e.start_ms, start_ms + e.end_ms}, listener);
  }
  const auto* excerpt = verdict.excerpt ? &*verdict.excerpt : nullptr;
  for (const Event& e :
       dropouts_.find({audio.first(size + lookahead), rate_hz_}, start_ms, excerpt)) {
    ledger_.add_piece(e, listener);
  }
  if (const auto last = dropouts_.finish(end_ms); last && is_last)
    ledger_.add_piece(*last, listener);
  ledger_.advance(is_last ? std::numeric_limits<std::int64_t>::max() : end_ms, listener);

  pending_.erase(pending_.begin(), pending_.begin() + size);
  rated_s_ += kWindowS;
  const Score& score = verdict.score;
  totals_.add(score);
  if (score.status == Status::kOk) {
    const double noise = score.assessment.speech_s *
                         std::pow(10, score.measures[VOXGAUGE_MEASURE_NOISE_LEVEL_DBOV] / 10);
    noise_energy_ += noise;
    speech_energy_ += noise * std::pow(10, score.measures[VOXGAUGE_MEASURE_SNR_DB] / 10);
  }
  listener.on_window(index_, score);
}

}  // namespace voxgauge
