#include "scoring/party.h"

#include <algorithm>
#include <limits>

#include "call/analyser.h"
#include "scoring/window_sound.h"

namespace voxgauge {
namespace {

using call::Notice;

// Steps wait while a window does for its deadline, and then for the next batch.
constexpr double kWaitingS = 3;
// Digital silence that lasts so long past a window's end is not rated with it. Then a window model
// can rate the window, and has until its last step is judged.
constexpr double kSilencePastEndS = 0.5, kTimeToRateS = 2.7;
// An ending is rated in the batch after its window's deadline.
constexpr double kEndingWaitS = 0.65;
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
      intake_(rate_hz, model->trunk(),
              WindowPlan::kWindowS + WindowPlan::kShortestTailS + lead_s +
                  (model->trunk() ? 0 : kEndingWaitS),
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
  plan_.add_step(now, judgement.role, is_flat);
  // The log must still hold the steps of an ending that is yet to be rated.
  if (ending_ && now == ending_->plan.end_step() + StepLog::kLatestSteps / 2) rate_ending();
  ahead_.reset();
  log_.add(step, judgement);
  window_sums_.add(step, judgement);
  noise_.add(step.power, judgement);
  unjudged_.pop();
  keep_audio();
}

void Party::keep_audio() {
  const std::int64_t before_onset = log_.end() - 3 - OnsetFinder::kOpeningMs / kStepMs;
  const WindowPlan& oldest = ending_ && !ending_->is_rated ? ending_->plan : plan_;
  intake_.keep_from(oldest.sound_start().value_or(before_onset * intake_.step_size()));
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

std::optional<std::int64_t> Party::early_end() const {
  const auto end =
      sound_end(intake_, plan_, plan_.end() + int(kSilencePastEndS * intake_.rate_hz()));
  return end < plan_.end() ? end : std::nullopt;
}

WindowAnalysis Party::analyse(std::int64_t end, std::optional<std::int64_t> clip_end) {
  window_events_.clear();
  const WindowSound sound(intake_, plan_, log_, end, clip_end, log_.end());
  return analyser_(sound.input(window_sums_), &window_events_);
}

bool Party::is_rating_due(double phase) const {
  const double past_end_s = double(intake_.audio().end() - plan_.end()) / intake_.rate_hz();
  return !is_rated_ahead_ && past_end_s >= kSilencePastEndS + phase * kTimeToRateS;
}

void Party::rate_ahead() {
  is_rated_ahead_ = true;
  if (model().trunk() || !rates_ahead_ || ahead_) return;
  const Scratch<call::Role> so_far = log_.roles(log_.end() - StepLog::kLatestSteps, log_.end());
  if (std::ranges::count(so_far, call::Role::kSpeech) == 0) return;
  const WindowSound sound(intake_, plan_, log_, plan_.end(), early_end(), log_.end());
  analyser_.rate_ahead(sound.input(window_sums_));
}

void Party::analyse_ahead() {
  if (!ahead_ && rates_ahead_ && log_.end() == plan_.end_step())
    ahead_ = analyse(plan_.end(), early_end());
}

void Party::finish_window(Listener& listener) {
  if (!ahead_) ahead_ = analyse(plan_.end(), early_end());
  if (!model().trunk() && rates_ahead_) {
    drop_ending_if_sound_before(plan_.deadline());
    if (!ending_ && rated_windows_ < kLongestClipWindows) {
      const auto clip_end = sound_end(intake_, plan_, plan_.deadline());
      if (clip_end >= plan_.end()) ending_ = {plan_, *clip_end, totals_.windows};
    }
  }
  deliver(*ahead_, false, listener);
}

void Party::drop_ending_if_sound_before(std::int64_t place) {
  if (!ending_) return;
  const std::int64_t from = std::max(ending_->clip_end, *plan_.sound_start());
  if (intake_.without_ringing(intake_.audio().flat_from(from, place)) > from) ending_.reset();
}

void Party::rate_ending() {
  if (!ending_ || ending_->is_rated) return;
  drop_ending_if_sound_before(intake_.audio().end());
  if (ending_) {
    const std::int64_t end = ending_->clip_end;
    const WindowSound sound(intake_, ending_->plan, log_, end, end, ending_->plan.end_step());
    ending_->totals.add(analyser_(sound.input({})).score);
    ending_->is_rated = true;
  }
  keep_audio();
}

void Party::finish(Listener& listener) {
  const std::int64_t end = intake_.audio().end();
  rate_ending();
  drop_ending_if_sound_before(end);
  is_finished_ = true;
  deliver(analyse(end, sound_end(intake_, plan_, end).value_or(end)), true, listener);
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
  is_rated_ahead_ = false;
  keep_audio();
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
    if (ending_ && is_finished_) {
      const Score ended = ending_->totals.result();
      if (ended.status == Status::kOk) whole.assessment = ended.assessment;
    }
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
                                       .sound_size = std::ssize(sound.samples),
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
