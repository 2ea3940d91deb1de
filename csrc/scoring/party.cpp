#include "scoring/party.h"

#include <algorithm>
#include <limits>

#include "call/analyser.h"

namespace voxgauge {
namespace {

using call::Notice;

// Steps wait while a window does for its deadline, and then for the next batch.
constexpr double kWaitingS = 3;
constexpr int kLeastSilenceMs = 2;
// In a longer recording, how the last window is cut hardly moves the mean.
constexpr int kLongestClipWindows = 6;

static_assert(Notice::kMute == 0 && Notice::kDeadAir == int(VOXGAUGE_DEAD_AIR) &&
              Notice::kWrongSpeed - Notice::kOneWay == VOXGAUGE_FINDING_WRONG_SPEED &&
              Notice::kWithdrawn == int(VOXGAUGE_WITHDRAWN));
constexpr std::array kEventKinds = {VOXGAUGE_MUTE, VOXGAUGE_DEAD_AIR, VOXGAUGE_CONCEALED_LOSS,
                                    VOXGAUGE_TONE, VOXGAUGE_MUSIC};
static_assert(kEventKinds.size() == Notice::kOneWay);

}  // namespace

Party::Party(int index, std::shared_ptr<const Model> model, int rate_hz, Options options,
             double lead_s)
    : index_(index),
      rates_ahead_(options.rates_ahead),
      analyser_(model, rate_hz, options),
      intake_(rate_hz, model->trunk(), WindowPlan::kWindowS + WindowPlan::kShortestTailS + lead_s,
              kWaitingS + lead_s),
      plan_(intake_.rate_hz(), !model->trunk()),
      ledger_(index),
      unjudged_(call::Analyser::kLookaheadSteps * 3 / 2) {
  window_events_.reserve(WindowAnalyser::kMostEvents);
}

const Step& Party::pass_step() {
  unjudged_.push(intake_.step());
  intake_.pop();
  return unjudged_.back();
}

void Party::add(const call::Judgement& judgement) {
  const Step& step = unjudged_.front();
  const std::int64_t now = log_.end();
  if (intake_.origin() && now == intake_.first_step())
    plan_.begin_sound(intake_.silence_end(), *intake_.origin(), now);
  const bool is_flat = step.power <= OnsetFinder::kFloor * OnsetFinder::kFloor;
  plan_.add_step(now, is_flat);
  if (ending_ && now >= ending_->step && !is_flat) ending_.reset();
  ahead_.reset();
  log_.add(step, judgement);
  window_sums_.add(step, judgement);
  noise_.add(step.power, judgement);
  unjudged_.pop();
  intake_.keep_from(plan_.sound_start().value_or((now - 2 - OnsetFinder::kOpeningMs / kStepMs) *
                                                 intake_.step_size()));
}

void Party::add(const Notice& notice, Listener& listener) {
  const auto phase = voxgauge_phase(notice.phase);
  if (notice.kind < Notice::kOneWay) {
    ledger_.tell(Event{kEventKinds[notice.kind], notice.start_ms, notice.end_ms}, phase, listener);
    return;
  }
  if (notice.kind == Notice::kDrowned) {
    drowned_from_ms_ = phase == VOXGAUGE_BEGAN ? std::optional(notice.start_ms) : std::nullopt;
    if (phase == VOXGAUGE_ENDED) drowned_ms_ += notice.end_ms - notice.start_ms;
  }
  const Finding finding{voxgauge_finding_code(notice.kind - Notice::kOneWay),
                        notice.start_ms,
                        notice.end_ms,
                        {notice.values[0], notice.values[1]},
                        notice.values[0] < 1 ? "half" : "twice"};
  ledger_.tell(finding, phase, listener);
}

void Party::disown_speech() {
  log_.disown_speech();
  noise_ = {}, window_sums_ = {}, totals_ = {};
  drowned_ms_ = 0;
  ending_.reset();
  disowned_until_s_ = double(plan_.start()) / intake_.rate_hz();
}

std::optional<std::int64_t> Party::sound_end(std::int64_t place) const {
  if (!plan_.sound_start()) return {};
  const std::int64_t from = intake_.audio().flat_from(*plan_.sound_start(), place);
  if (place - from < kLeastSilenceMs * intake_.rate_hz() / 1000) return {};
  return std::min(place, plan_.with_own_zeros(from));
}

WindowAnalysis Party::analyse(std::int64_t end, std::optional<std::int64_t> clip_end,
                              std::vector<Event>* events) const {
  const int rate_hz = intake_.rate_hz(), step = intake_.step_size();
  const std::int64_t start = plan_.sound_start().value_or(end);
  AudioRing::View sound = intake_.audio().view(start, clip_end.value_or(end));
  const auto [before, after] = plan_.margins(sound.samples.size(), clip_end.has_value());
  if (before + after > 0) {
    const std::size_t size = before + sound.samples.size() + after;
    Room<float> padded = room_for(size);
    std::fill_n(padded.get(), size, intake_.silence_value());
    std::ranges::copy(sound.samples, &padded[before]);
    sound = {{padded.get(), size}, std::move(padded)};
  }
  const std::int64_t first_step = plan_.sound_step() - before / step;
  const std::int64_t end_step = first_step + (sound.samples.size() + step - 1) / step;
  Scratch<call::Role> roles = log_.roles(first_step, end_step);
  // Sound that is rated ahead of its judgement is taken to be the talker's.
  const std::int64_t sound_end_step = (clip_end.value_or(end) - start) / step + plan_.sound_step();
  for (std::int64_t t = log_.end(); t < sound_end_step; ++t)
    roles[t - first_step] = call::Role::kSpeech;

  if (events) events->clear();
  return analyser_({.start_s = double(plan_.start()) / rate_hz,
                    .end_s = double(end) / rate_hz,
                    .audio = {sound.samples, rate_hz},
                    .audio_start_ms = 1000 * (start - before) / rate_hz,
                    .roles = roles,
                    .sums = window_sums_,
                    .powers = log_.powers(first_step, log_.end())},
                   events);
}

void Party::analyse_ahead() {
  if (ahead_ || !rates_ahead_ || log_.end() != plan_.end_step()) return;
  // If silence has lasted from inside the window until now, the analysis supposes that it goes on.
  ahead_end_ = sound_end(std::min(intake_.audio().end(), plan_.deadline()));
  if (ahead_end_ >= plan_.end()) ahead_end_.reset();
  ahead_ = analyse(plan_.end(), ahead_end_, &window_events_);
}

void Party::finish_window(Listener& listener) {
  std::optional<std::int64_t> clip_end = sound_end(plan_.deadline());
  if (clip_end >= plan_.end()) {
    rate_in_case_it_has_ended(*clip_end);
    clip_end.reset();
  }
  if (!ahead_ || ahead_end_ != clip_end) ahead_ = analyse(plan_.end(), clip_end, &window_events_);
  deliver(*ahead_, false, listener);
}

// Had the audio stopped where its silence began, the tail would have joined this window.
void Party::rate_in_case_it_has_ended(std::int64_t clip_end) {
  if (model().trunk() || !rates_ahead_ || rated_windows_ >= kLongestClipWindows) return;
  WindowTotals totals = totals_.windows;
  totals.add(analyse(clip_end, clip_end, nullptr).score);
  if (const Score whole = totals.result(); whole.status == Status::kOk)
    ending_ = {whole.assessment, clip_end / intake_.step_size() + 2};
}

void Party::finish(Listener& listener) {
  const std::int64_t end = intake_.audio().end();
  deliver(analyse(end, sound_end(end).value_or(end), &window_events_), true, listener);
}

void Party::deliver(const WindowAnalysis& analysis, bool is_last, Listener& listener) {
  Score window = analysis.score;
  totals_.windows.add(window);
  totals_.speech_s += window.assessment.speech_s;
  if (window.status != Status::kNoSpeech) totals_.evidence += window_sums_.evidence;
  totals_.spectrum += analysis.spectrum;
  totals_.powers = noise_.powers();
  const std::int64_t end_ms = std::llround(1000 * window.end_s);
  totals_.drowned_s =
      (drowned_ms_ + std::max<std::int64_t>(0, end_ms - drowned_from_ms_.value_or(end_ms))) /
      1000.0;
  rated_windows_ += window.status == Status::kOk;
  analyser_.conclude(window, analysis.drowned_s);
  window.worst.mos = window.estimate.mos;

  for (const Event& event : window_events_) ledger_.add_piece(event, listener);
  ledger_.advance(is_last ? std::numeric_limits<std::int64_t>::max() : end_ms, listener);
  tell_of_level(totals_.windows.result(), is_last, listener);
  window_sums_ = {};
  ahead_.reset();
  plan_.open_next();
  if (plan_.sound_start()) intake_.keep_from(*plan_.sound_start());
  listener.on_window(index_, window);
}

void Party::tell_of_level(const Score& whole, bool is_last, Listener& listener) {
  Finding finding{{},
                  0,
                  std::llround(1000 * whole.end_s),
                  {whole.measures[VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV]}};
  const auto follow = [&](voxgauge_finding_code code, bool holds) {
    finding.code = code;
    if (holds && is_last) {
      ledger_.tell(finding, VOXGAUGE_ENDED, listener);
    } else if (holds != ledger_.is_open(code)) {
      ledger_.tell(finding, holds ? VOXGAUGE_BEGAN : VOXGAUGE_WITHDRAWN, listener);
    }
  };
  follow(VOXGAUGE_FINDING_TOO_QUIET, whole.is_too_quiet());
  follow(VOXGAUGE_FINDING_TOO_LOUD, whole.is_too_loud());
  if (!is_last || whole.status != Status::kOk) return;
  for (const std::string& flag : model().flags(whole.end_s, whole.level())) {
    finding.detail = flag.c_str();
    follow(VOXGAUGE_FINDING_OUTSIDE_RANGE, true);
  }
}

Score Party::result() const {
  Score whole = totals_.windows.result();
  whole.end_s = std::max(whole.end_s, disowned_until_s_);
  whole.disowned_until_s = disowned_until_s_;
  if (whole.status == Status::kOk) {
    if (model().trunk()) whole.assessment = analyser_.rate(totals_.evidence);
    if (ending_) whole.assessment = ending_->assessment;
    whole.assessment.speech_s = totals_.speech_s;
    analyser_.set_measures(whole, totals_.powers, totals_.spectrum);
    analyser_.conclude(whole, totals_.drowned_s);
  }
  ledger_.report(whole);
  return whole;
}

Score Party::current() const {
  const AudioRing& audio = intake_.audio();
  const int rate_hz = intake_.rate_hz(), step = intake_.step_size();
  const std::int64_t end = std::min(log_.end() * step, audio.end());
  const std::int64_t first_step = std::max(log_.latest_start(), (audio.start() + step - 1) / step);
  const AudioRing::View sound = audio.view(first_step * step, end);
  const Scratch<call::Role> roles =
      log_.roles(first_step, first_step + (sound.samples.size() + step - 1) / step);
  const SpanSums sums = log_.latest_sums();
  WindowAnalysis analysis = analyser_({.start_s = log_.latest_start() * kStepMs / 1000.0,
                                       .end_s = double(end) / rate_hz,
                                       .audio = {sound.samples, rate_hz},
                                       .audio_start_ms = first_step * kStepMs,
                                       .roles = roles,
                                       .sums = sums,
                                       .powers = log_.powers(first_step, log_.end())});
  Score& score = analysis.score;
  analyser_.conclude(score, analysis.drowned_s);
  score.worst.mos = score.estimate.mos;
  ledger_.report(score);
  return score;
}

}  // namespace voxgauge
