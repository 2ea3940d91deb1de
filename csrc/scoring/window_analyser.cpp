#include "scoring/window_analyser.h"

#include <algorithm>

#include "base/error.h"
#include "base/lasting.h"
#include "dsp/resampler.h"
#include "dsp/srmr.h"
#include "dsp/statistics.h"
#include "inspection/clipping.h"
#include "scoring/ledger.h"

namespace voxgauge {
namespace {

using call::Role;
using inspection::Excerpt;

// Under this a channel holds at most crosstalk and the last few bits of its converter.
constexpr double kSilenceDbov = -70;
// Sound that is not speech counts as an idle line up to here, and as `not_speech` above.
constexpr double kIdleDbov = -50;
// Nearer to "poor" than to "fair".
constexpr double kBadMos = 2.5;
constexpr double kCleanMos = 4.5, kDrownedMos = 1;

const dsp::ResamplingFilter& to_telephone() {
  static const auto& filter =
      lasting(dsp::ResamplingFilter(dsp::kWideRateHz, dsp::kTelephoneRateHz));
  return filter;
}

Assessment checked(Assessment assessment) {
  if (!std::isfinite(assessment.mos + assessment.deviation + assessment.speech_s))
    throw Error(Error::Kind::kModel, "the model's weights overflow");
  assessment.mos = std::clamp(assessment.mos, 1.0, 5.0);
  return assessment;
}

// `level` is that of `audio_s` of the window.
void set_level(Score& score, const dsp::SpeechLevel& level, double audio_s) {
  score.measures[VOXGAUGE_MEASURE_ACTIVITY] = 0;
  if (level.power == 0) return;
  score.measures[VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV] = level.dbov();
  score.measures[VOXGAUGE_MEASURE_ACTIVITY] =
      std::min(1.0, level.activity * audio_s / (score.end_s - score.start_s));
}

void mark(const WindowInput& window, const Excerpt& excerpt, voxgauge_event_kind kind, dsp::Run ms,
          std::vector<Event>& events) {
  const auto in_call = [&](int at_ms) {
    return std::clamp<std::int64_t>(window.audio_start_ms + at_ms, 0, 1000 * window.end_s);
  };
  const auto [start_ms, end_ms] = excerpt.in_window(ms);
  const Event piece{kind, in_call(start_ms), in_call(end_ms)};
  if (piece.start_ms == piece.end_ms) return;
  if (events.empty() || !join(events.back(), piece)) events.push_back(piece);
}

}  // namespace

WindowAnalyser::WindowAnalyser(std::shared_ptr<const Model> model, int input_rate_hz,
                               Options options)
    : model_(std::move(model)), input_rate_hz_(input_rate_hz), options_(options) {
  if (std::ranges::count(model_->scales(), options.scale) == 0) {
    throw Error(Error::Kind::kArgument,
                model_->id() + " does not offer the " + name_of(options.scale) + " scale");
  }
  to_telephone();
  inspection::prepare_spectra();
  if (options.srmr) dsp::srmr({}, dsp::kTelephoneRateHz, false);
  scratch::prepare();
}

WindowAnalysis WindowAnalyser::operator()(const WindowInput& window,
                                          std::vector<Event>* events) const {
  WindowAnalysis analysis;
  Score& score = analysis.score;
  score.start_s = window.start_s, score.end_s = window.end_s;
  const dsp::SpeechLevel level = dsp::speech_level(window.audio.samples, window.audio.rate_hz);
  set_level(score, level, window.audio.seconds());
  if (score.end_s - score.start_s < kLeastSpeechS) score.status = Status::kTooShort;
  if (score.status == Status::kTooShort || level.dbov() < kSilenceDbov) return analysis;

  const auto time_s = [&](Role role) {
    return std::min(std::ranges::count(window.roles, role) * kStepMs / 1000.0,
                    window.audio.seconds());
  };
  const double speech_s = time_s(Role::kSpeech);
  const auto refuse = [&] {
    // A moment of what might be speech, among tones or music, is more likely to be them.
    const bool is_speech = speech_s > 0 && time_s(Role::kTone) + time_s(Role::kMusic) == 0;
    score.status = is_speech                  ? Status::kTooShort
                   : level.dbov() > kIdleDbov ? Status::kNotSpeech
                                              : Status::kNoSpeech;
    score.assessment = {is_speech ? speech_s : 0};
    return analysis;
  };
  if (speech_s < kLeastSpeechS) return refuse();
  const Excerpt excerpt(window.audio, level, window.roles);
  score.assessment = model_->trunk() ? rate(window.sums.evidence) : rate(window, excerpt);
  if (score.assessment.speech_s == 0) return refuse();

  score.status = Status::kOk;
  score.assessment.speech_s = speech_s;
  score.worst = {score.start_s, score.end_s, model_->estimate(score.assessment).mos};
  analysis.drowned_s = time_s(Role::kDrowned);
  analysis.spectrum.add(excerpt);
  analysis.spectrum.add(window.sums.high_band);

  const dsp::Audio audio = excerpt.normalised();
  const inspection::Clipping clipping = inspection::find_clipping(audio);
  set_level(score, excerpt.level(), audio.seconds());
  set_measures(score, window.powers, analysis.spectrum);
  score.measures[VOXGAUGE_MEASURE_CLIPPED_SHARE] =
      clipping.samples / ((score.end_s - score.start_s) * audio.rate_hz);
  score.measures[VOXGAUGE_MEASURE_BAD_SHARE] = score.assessment.mos < kBadMos;
  if (options_.srmr)
    score.measures[VOXGAUGE_MEASURE_SRMR] = dsp::srmr(audio.samples, audio.rate_hz, false);
  if (!events) return analysis;

  for (const dsp::Run ms : clipping.stretches_ms)
    mark(window, excerpt, VOXGAUGE_CLIPPING, ms, *events);
  const auto& concealed = score.assessment.concealed;
  for (const dsp::Run run :
       dsp::runs_where(concealed.size(), [&](int t) { return concealed[t]; })) {
    const auto edge_ms = [](int t) { return t * kStepMs - kStepMs / 2; };
    mark(window, excerpt, VOXGAUGE_CONCEALED_LOSS, {edge_ms(run.start), edge_ms(run.end)}, *events);
  }
  return analysis;
}

Assessment WindowAnalyser::rate(const StepSums& sums) const {
  return sums.weight > 0 ? checked(model_->rate(sums, options_.scale)) : Assessment{};
}

WindowAnalyser::Cut::Cut(const WindowInput& window, const Excerpt& excerpt)
    : start_ms(window.audio_start_ms),
      size(window.audio.samples.size()),
      sound_size(window.sound_size) {
  for (const int step : excerpt.kept()) kept.set(step);
}

void WindowAnalyser::rate_ahead(const WindowInput& window) {
  const dsp::SpeechLevel level = dsp::speech_level(window.audio.samples, window.audio.rate_hz);
  if (level.dbov() < kSilenceDbov) return;
  const Excerpt excerpt(window.audio, level, window.roles);
  if (excerpt.normalised().seconds() < kLeastSpeechS) return;
  rated_ahead_ = {Cut(window, excerpt), rate(window, excerpt)};
}

Assessment WindowAnalyser::rate(const WindowInput& window, const Excerpt& excerpt) const {
  if (rated_ahead_ && rated_ahead_->first == Cut(window, excerpt)) return rated_ahead_->second;
  Speech speech{excerpt.normalised(), excerpt.level()};
  Scratch<float> narrow;
  if (speech.rate_hz > model_->rate_hz()) {
    narrow = to_telephone()(speech.samples);
    dsp::SpeechLevel level = dsp::speech_level(narrow, dsp::kTelephoneRateHz);
    dsp::normalise(narrow, level, narrow.data());
    level.power *= speech.level.power;
    speech = {{narrow, dsp::kTelephoneRateHz}, level};
  }
  return checked(model_->rate(speech, options_.scale));
}

void WindowAnalyser::set_measures(Score& score, inspection::Powers powers,
                                  const inspection::SpeechSpectrum& spectrum) const {
  score.measures[VOXGAUGE_MEASURE_NOISE_LEVEL_DBOV] = dsp::decibels(powers.noise);
  score.measures[VOXGAUGE_MEASURE_SNR_DB] = dsp::decibels(powers.speech / powers.noise);
  score.measures[VOXGAUGE_MEASURE_BANDWIDTH_HZ] = spectrum.bandwidth_hz(input_rate_hz_);
}

void WindowAnalyser::conclude(Score& score, double drowned_s) const {
  if (score.status != Status::kOk) return;
  Assessment& assessment = score.assessment;
  if (drowned_s > 0) {
    // A step model has heard the drowned steps itself, so for it this is only a ceiling.
    const double share = drowned_s / (drowned_s + assessment.speech_s);
    const double mos = std::lerp(model_->trunk() ? kCleanMos : assessment.mos, kDrownedMos, share);
    const double cost = std::max(0.0, assessment.mos - mos);
    assessment.mos -= cost;
    if (model_->method() == "neural") assessment.costs[VOXGAUGE_NOISE] += cost;
    double& bad_share = score.measures[VOXGAUGE_MEASURE_BAD_SHARE];
    bad_share = std::lerp(bad_share, 1, share);
  }
  score.scale = model_->assessed_scale(options_.scale);
  score.estimate = model_->estimate(assessment);
}

}  // namespace voxgauge
