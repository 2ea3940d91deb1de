#include "call/echo.h"

#include "simd/dispatch.h"

namespace voxgauge::call {
namespace {

constexpr int kLags = Onsets::kLags, kFramesPerStep = Onsets::kFramesPerStep;
// Changes far under the peaks are lost in an echo's noise, and large ones must not outvote the
// rest.
constexpr float kIgnoredUnderPeak = 0.02f, kLargestChange = 0.5f;

// The correlation is looked at, and fades, once in so many steps. It lasts about 20 s of speech.
constexpr int kStepsPerLook = 5;
constexpr float kMemory = 0.99f;
// How far the best lag must stand out from the rest, in their standard deviations. Suspected echo
// is kept out of the score at once. Only confirmed echo is told.
constexpr float kSuspected = 4.8f, kConfirmed = 7;
constexpr int kSameLagFrames = 4, kMostDelayMeasures = 500;
// Less delay or less loss than this is one sound recorded on both channels.
constexpr int kShortestDelayMs = 16;
constexpr float kLeastLossDb = 4;
// Echo with more loss than this is measured, but few talkers mind it (ITU-T G.131).
constexpr float kMostReportedLossDb = 32.5f;

constexpr int kFleetingMs = 3000, kLongTalkSteps = 15 * kStepsPerS;

// Loss is measured where the source is loud and the envelopes match, which leaves out double talk.
constexpr float kLoudUnderPeak = from_db(-12), kSourcePeakMemory = 0.995f;
constexpr float kMatchMemory = 0.85f, kLeastMatch = 0.2f;
constexpr int kMeasuresToMark = 3, kMeasuresToTell = 10, kMeasuresToAnnounce = 30;

// An echo path favours some sounds over others, and a room rings on.
constexpr float kMargin = from_db(7), kTailPerStep = from_db(-6);
constexpr float kNoiseOverFloor = 2;

// The power of a step and its two neighbours, which hardly depends on where the steps' edges fall.
float power_around(const Recent& recent, std::int64_t step) {
  return (recent.moments[step - 1].power + recent.moments[step].power +
          recent.moments[step + 1].power) /
         3;
}

}  // namespace

void Onsets::hear(const Recent& recent) {
  std::copy_n(logs_.end() - kSpan, kSpan, logs_.begin());
  const float least = 2 * kIgnoredUnderPeak * recent.peak_range + 1e-20f;
  for (int f = 0; f < kFramesPerStep; ++f) {
    const std::int64_t block = recent.newest * kBlocksPerStep + 2 * f;
    logs_[kSpan + f] = recent.ranges[block] + recent.ranges[block + 1] + least;
  }
  simd::kernels().logarithm(&logs_[kSpan], kFramesPerStep);
  if (recent.newest == 0) std::fill_n(logs_.begin(), kSpan, logs_[kSpan]);

  if (end_ + kFramesPerStep > std::ssize(changes_)) {
    std::copy_n(&changes_[end_ - kKept], kKept, changes_.begin());
    end_ = kKept;
  }
  for (int f = 0; f < kFramesPerStep; ++f) {
    changes_[end_++] = std::clamp(logs_[kSpan + f] - logs_[f], -kLargestChange, kLargestChange);
  }
}

void EchoFinder::hear(const Channel& carrier, const Channel& source, const Outlet& outlet) {
  audible_.push(false), alone_.push(false);
  const std::int64_t newest = carrier.recent.newest;
  source_peak_ =
      std::max(power_around(source.recent, newest - 1), source_peak_ * kSourcePeakMemory);
  if (source.speech.any(-kAhead / 2, kAhead)) follow_path(carrier, source, outlet);
  if (has_path()) mark(carrier, source, kAhead);
}

void EchoFinder::follow_path(const Channel& carrier, const Channel& source, const Outlet& outlet) {
  const std::int64_t newest = carrier.recent.newest;

  if (carrier.recent.moments[newest].power > 0) {
    correlate(carrier, source);
    if (++correlated_steps_ % kStepsPerLook == 0) choose_lag(carrier, source);
  }
  if (lag_ < 0) return;
  match(carrier, source);
  if (is_present_ && product_ > kLeastMatch * std::sqrt(carrier_energy_ * source_energy_)) {
    const int before = measures_;
    measure_loss(carrier, source, newest - 1);
    if (measures_ != before) finding_.cover((newest - 2) * kStepMs, (newest + 1) * kStepMs);
  }
  report(outlet, kMeasuresToAnnounce);
}

void EchoFinder::correlate(const Channel& carrier, const Channel& source) {
  std::array<float, kLags> products;
  simd::kernels().slide(source.onsets.step(kLags - 1), carrier.onsets.step(), kFramesPerStep, kLags,
                        products.data());
  for (int i = 0; i < kLags; ++i) correlation_[i] += products[i];
}

void EchoFinder::choose_lag(const Channel& carrier, const Channel& source) {
  const simd::Kernels& kernels = simd::kernels();
  const int best = kernels.argmax(correlation_.data(), kLags), lag = kLags - 1 - best;
  // The mean magnitude gives the deviation of the rest, since one peak hardly moves it.
  constexpr float kDeviationsPerMagnitude = 1.25f;
  float magnitudes;
  kernels.block_magnitudes(correlation_.data(), 1, kLags, 0, &magnitudes);
  const float height = correlation_[best] / (kDeviationsPerMagnitude * magnitudes / kLags + 1e-6f);
  kernels.rescale(correlation_.data(), kLags, 0, kMemory, correlation_.data());

  is_present_ = height >= kSuspected;
  if (height < (is_confirmed_ ? kConfirmed : kSuspected)) {
    if (!is_confirmed_) lag_ = -1;
    return;
  }
  const bool is_new = lag_ < 0 || std::abs(lag - lag_) > kSameLagFrames;
  lag_ = lag;
  measure_delay(best, is_new);
  // A path that moves, as when a jitter buffer adapts, keeps its loss.
  if (is_new && !is_confirmed_) {
    losses_ = {}, measures_ = 0, finding_ = Episode(Notice::kTalkerEcho);
    const std::int64_t now = carrier.recent.now();
    for (int offset = 0; offset < kAhead - 1; ++offset) {
      measure_loss(carrier, source, now + offset);
      if (measures_ > 0) finding_.cover((now + offset) * kStepMs, (now + kAhead) * kStepMs);
    }
    for (int offset = 0; offset < kAhead && has_path(); ++offset) mark(carrier, source, offset);
  }
  is_confirmed_ |= height >= kConfirmed && measures_ >= kMeasuresToTell;
}

void EchoFinder::match(const Channel& carrier, const Channel& source) {
  const float *echo = carrier.onsets.step(), *voice = source.onsets.step(lag_);
  product_ *= kMatchMemory, carrier_energy_ *= kMatchMemory, source_energy_ *= kMatchMemory;
  for (int f = 0; f < kFramesPerStep; ++f) {
    product_ += echo[f] * voice[f];
    carrier_energy_ += echo[f] * echo[f], source_energy_ += voice[f] * voice[f];
  }
}

void EchoFinder::measure_loss(const Channel& carrier, const Channel& source, std::int64_t step) {
  const float voice =
      power_around(source.recent, step - (lag_ + kFramesPerStep / 2) / kFramesPerStep);
  const float heard = power_around(carrier.recent, step);
  if (voice <= kLoudUnderPeak * source_peak_ || heard == 0) return;
  const float echo = std::max(heard - kNoiseOverFloor * carrier.floor, 0.1f * heard);
  const float loss_db = std::clamp<float>(10 * std::log10(voice / echo), 0, kMostLossDb - 1);
  if (++measures_, ++losses_[int(loss_db)] == UINT16_MAX) {
    measures_ = 0;
    for (std::uint16_t& count : losses_) measures_ += count /= 2;
  }
  int median = 0, under = 0;
  while (2 * (under + losses_[median]) < measures_) under += losses_[median++];
  loss_db_ = median + (measures_ / 2.f - under) / losses_[median];
  gain_ = std::pow(10.f, -loss_db_ / 10);
}

void EchoFinder::mark(const Channel& carrier, const Channel& source, int offset) {
  // The delay may straddle two steps, and each party's steps may lie half a step off.
  const int latest = offset - std::max(0, (lag_ - kFramesPerStep / 2) / kFramesPerStep);
  tail_ *= kTailPerStep;
  for (int i = 0; i < 3; ++i) tail_ = std::max(tail_, source.recent.at(latest - i).power);
  const float echo = gain_ * tail_;
  const bool is_audible = echo > carrier.floor && tail_ > kMargin * kNoiseOverFloor * source.floor;
  const float explained = kMargin * (echo + kNoiseOverFloor * carrier.floor);
  audible_.set(offset, is_audible);
  alone_.set(offset, is_audible && carrier.recent.at(offset).power < explained);
}

bool EchoFinder::has_path() const {
  return lag_ * Onsets::kFrameMs >= kShortestDelayMs && measures_ >= kMeasuresToMark &&
         loss_db_ >= kLeastLossDb;
}

// The best lag can be a pitch period off, so the delay is the centre of the peak, averaged over
// time.
void EchoFinder::measure_delay(int best, bool is_new) {
  float weights = 0, sum = 0;
  for (int i = std::max(0, best - kSameLagFrames); i <= std::min(kLags - 1, best + kSameLagFrames);
       ++i) {
    const float weight = std::max(0.f, correlation_[i]);
    weights += weight, sum += weight * (kLags - 1 - i);
  }
  delay_measures_ = is_new ? 1 : std::min(delay_measures_ + 1, kMostDelayMeasures);
  delay_ms_ += (sum / weights * Onsets::kFrameMs - delay_ms_) / delay_measures_;
}

EchoPath EchoFinder::path() const {
  return is_measured() ? EchoPath{delay_ms_, loss_db_} : EchoPath{};
}

void EchoFinder::report(const Outlet& outlet, int least_measures) {
  finding_.set_values(delay_ms_, loss_db_);
  if (path().loss_db <= kMostReportedLossDb && measures_ >= least_measures)
    finding_.announce(outlet);
}

void EchoFinder::finish(const Outlet& outlet) {
  report(outlet, kMeasuresToTell);
  // An echo canceller lets a few words through while it learns the path.
  const bool was_fleeting =
      finding_.end_ms() - finding_.start_ms() < kFleetingMs && correlated_steps_ > kLongTalkSteps;
  const bool holds =
      finding_.is_announced() && path().loss_db <= kMostReportedLossDb && !was_fleeting;
  holds ? finding_.end(outlet) : finding_.withdraw(outlet);
}

}  // namespace voxgauge::call
