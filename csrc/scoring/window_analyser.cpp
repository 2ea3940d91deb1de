#include "scoring/window_analyser.h"

#include "base/error.h"
#include "dsp/srmr.h"
#include "dsp/statistics.h"
#include "inspection/clipping.h"
#include "inspection/noise.h"

namespace voxgauge {
namespace {

using inspection::Excerpt;
using inspection::kStepMs;
using inspection::Sound;

// Under this a channel holds at most crosstalk and the last few bits of its converter.
constexpr double kSilenceDbov = -70;
// Sound that is not speech counts as an idle line up to here, and as `not_speech` above.
constexpr double kIdleDbov = -50;
// Nearer to "poor" than to "fair".
constexpr double kBadMos = 2.5;

void mark(const Excerpt& excerpt, Sound sound, voxgauge_event_kind kind, int end_ms,
          Scratch<Event>& events) {
  const auto sounds = excerpt.window_sounds();
  for (const dsp::Run run :
       dsp::runs_where(sounds.size(), [&](int t) { return sounds[t] == sound; })) {
    events.push_back({kind, run.start * kStepMs, std::min(run.end * kStepMs, end_ms)});
  }
}

void mark(const Excerpt& excerpt, dsp::Run ms, voxgauge_event_kind kind, Scratch<Event>& events) {
  const auto [start_ms, end_ms] = excerpt.in_window(ms);
  events.push_back({kind, start_ms, end_ms});
}

}  // namespace

struct WindowAnalyser::Meters {
  const inspection::Screen& screen = inspection::Screen::built_in();
  inspection::BandwidthMeter bandwidth;
  dsp::ResamplingFilter to_telephone{dsp::kWideRateHz, dsp::kTelephoneRateHz};

  static const Meters& shared() {
    static const Meters& meters = *new Meters;
    return meters;
  }
};

WindowAnalyser::WindowAnalyser(std::shared_ptr<const Model> model, Options options)
    : model_(std::move(model)), options_(options), meters_(Meters::shared()) {
  if (std::ranges::count(model_->scales(), options.scale) == 0) {
    throw Error(Error::Kind::kArgument,
                model_->id() + " does not offer the " + name_of(options.scale) + " scale");
  }
  if (options.srmr) dsp::srmr({}, dsp::kTelephoneRateHz, false);
  scratch::prepare();
}

Verdict WindowAnalyser::operator()(dsp::Audio window, double start_s) const {
  Verdict verdict;
  Score& score = verdict.score;
  score.start_s = start_s, score.end_s = start_s + window.seconds();
  score.scale = scale();
  const dsp::SpeechLevel level = dsp::speech_level(window.samples, window.rate_hz);
  if (level.power > 0) score.measures[VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV] = level.dbov();
  score.measures[VOXGAUGE_MEASURE_ACTIVITY] = level.activity;
  if (window.seconds() < kLeastSpeechS) score.status = Status::kTooShort;
  if (score.status == Status::kTooShort || level.dbov() < kSilenceDbov) return verdict;

  Excerpt excerpt(window, level);
  mark(excerpt, Sound::kTone, VOXGAUGE_TONE, 1000 * window.seconds(), verdict.events);
  mark(excerpt, Sound::kMusic, VOXGAUGE_MUSIC, 1000 * window.seconds(), verdict.events);
  const double speech_s = excerpt.speech_s();
  if (speech_s >= kLeastSpeechS) score.assessment = rate(excerpt);
  if (score.assessment.speech_s == 0) {
    // A moment of what might be speech, among tones or music, is more likely to be them.
    const bool is_speech = speech_s > 0 && verdict.events.empty();
    score.status = is_speech                  ? Status::kTooShort
                   : level.dbov() > kIdleDbov ? Status::kNotSpeech
                                              : Status::kNoSpeech;
    score.assessment = {is_speech ? speech_s : 0};
    return verdict;
  }

  score.status = Status::kOk;
  score.assessment.speech_s = speech_s;
  score.estimate = model_->estimate(score.assessment);
  score.worst = {score.start_s, score.end_s, score.estimate.mos};
  measure(excerpt, verdict);
  // Both are shares of the whole window.
  const double kept = excerpt.normalised().seconds() / window.seconds();
  score.measures[VOXGAUGE_MEASURE_ACTIVITY] *= kept;
  score.measures[VOXGAUGE_MEASURE_CLIPPED_SHARE] *= kept;
  verdict.excerpt = std::move(excerpt);
  return verdict;
}

Assessment WindowAnalyser::rate(const Excerpt& excerpt) const {
  Speech speech{excerpt.normalised(), excerpt.level()};
  Scratch<float> narrow;
  if (speech.rate_hz > model_->rate_hz()) {
    narrow = meters_.to_telephone(speech.samples);
    dsp::SpeechLevel level = dsp::speech_level(narrow, dsp::kTelephoneRateHz);
    dsp::normalise(narrow, level, narrow.data());
    level.power *= speech.level.power;
    speech = {{narrow, dsp::kTelephoneRateHz}, level};
  }
  Assessment rating = model_->rate(speech, options_.scale);
  if (!std::isfinite(rating.mos + rating.deviation + rating.speech_s)) {
    throw Error(Error::Kind::kModel, "the model's weights overflow");
  }
  rating.mos = std::clamp(rating.mos, 1.0, 5.0);
  return rating;
}

void WindowAnalyser::measure(const Excerpt& excerpt, Verdict& verdict) const {
  const dsp::Audio audio = excerpt.normalised();
  const auto [speech_power, noise_power] = inspection::speech_and_noise(excerpt);
  const inspection::Clipping clipping = inspection::find_clipping(audio);
  Measures& measures = verdict.score.measures;
  measures[VOXGAUGE_MEASURE_SPEECH_LEVEL_DBOV] = excerpt.level().dbov();
  measures[VOXGAUGE_MEASURE_ACTIVITY] = excerpt.level().activity;
  measures[VOXGAUGE_MEASURE_NOISE_LEVEL_DBOV] = dsp::decibels(noise_power);
  measures[VOXGAUGE_MEASURE_SNR_DB] = dsp::decibels(speech_power / noise_power);
  measures[VOXGAUGE_MEASURE_BANDWIDTH_HZ] = meters_.bandwidth(excerpt);
  measures[VOXGAUGE_MEASURE_CLIPPED_SHARE] = double(clipping.samples) / audio.samples.size();
  measures[VOXGAUGE_MEASURE_BAD_SHARE] = verdict.score.assessment.mos < kBadMos;
  if (options_.srmr)
    measures[VOXGAUGE_MEASURE_SRMR] = dsp::srmr(audio.samples, audio.rate_hz, false);
  for (const dsp::Run ms : clipping.stretches_ms)
    mark(excerpt, ms, VOXGAUGE_CLIPPING, verdict.events);

  const auto& concealed = verdict.score.assessment.concealed;
  for (const dsp::Run run :
       dsp::runs_where(concealed.size(), [&](int t) { return concealed[t]; })) {
    const auto edge_ms = [](int t) { return t * Assessment::kStepMs - Assessment::kStepMs / 2; };
    mark(excerpt, {edge_ms(run.start), edge_ms(run.end)}, VOXGAUGE_CONCEALED_LOSS, verdict.events);
  }
}

}  // namespace voxgauge
