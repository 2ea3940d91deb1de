#include "scoring/judge.h"

#include "base/error.h"
#include "dsp/srmr.h"
#include "inspection/clipping.h"
#include "inspection/noise.h"

namespace voxgauge {
namespace {

using inspection::Conversation;
using inspection::kStepMs;
using inspection::Sound;

// Under this a channel holds at most crosstalk and the last few bits of its converter.
constexpr double kSilenceDbov = -70;
// Sound that is not speech counts as an idle line up to here, and as `not_speech` above.
constexpr double kIdleDbov = -50;

void mark(const Conversation& conversation, Sound sound, Event::Kind kind, int end_ms,
          Scratch<Event>& events) {
  const auto sounds = conversation.window_sounds();
  for (const dsp::Run run :
       dsp::runs_where(sounds.size(), [&](int t) { return sounds[t] == sound; })) {
    events.push_back({kind, run.start * kStepMs, std::min(run.end * kStepMs, end_ms)});
  }
}

void mark(const Conversation& conversation, dsp::Run ms, Event::Kind kind, Scratch<Event>& events) {
  const auto [start_ms, end_ms] = conversation.in_window(ms);
  events.push_back({kind, start_ms, end_ms});
}

}  // namespace

struct Judge::Instruments {
  const inspection::Screen& screen = inspection::Screen::built_in();
  inspection::BandwidthMeter bandwidth;
  dsp::ResamplingFilter to_telephone{dsp::kWideRateHz, dsp::kTelephoneRateHz};

  static const Instruments& shared() {
    static const Instruments instruments;
    return instruments;
  }
};

Judge::Judge(std::shared_ptr<const Model> model, Options options)
    : model_(std::move(model)), options_(options), instruments_(Instruments::shared()) {
  if (std::ranges::count(model_->scales(), options.scale) == 0) {
    throw Error(Error::Kind::kArgument,
                model_->id() + " does not offer the " + name_of(options.scale) + " scale");
  }
  if (options.srmr) dsp::srmr({}, dsp::kTelephoneRateHz, false);
  scratch::prepare();
}

Verdict Judge::operator()(dsp::Audio window, double start_s) const {
  Verdict verdict;
  Score& score = verdict.score;
  score.start_s = start_s, score.end_s = start_s + window.seconds();
  dsp::SpeechLevel& level = score.measures.level;
  level = dsp::speech_level(window.samples, window.rate_hz);
  if (window.seconds() < kLeastSpeechS) score.status = Status::kTooShort;
  if (score.status == Status::kTooShort || level.dbov() < kSilenceDbov) return verdict;

  Conversation conversation(window, level);
  mark(conversation, Sound::kTone, Event::kTone, 1000 * window.seconds(), verdict.events);
  mark(conversation, Sound::kMusic, Event::kMusic, 1000 * window.seconds(), verdict.events);
  const double speech_s = conversation.speech_s();
  if (speech_s >= kLeastSpeechS) score.rating = rate(conversation);
  if (score.rating.speech_s == 0) {
    // A moment of what might be speech, among tones or music, is more likely to be them.
    const bool is_speech = speech_s > 0 && verdict.events.empty();
    score.status = is_speech                  ? Status::kTooShort
                   : level.dbov() > kIdleDbov ? Status::kNotSpeech
                                              : Status::kNoSpeech;
    score.rating = {is_speech ? speech_s : 0};
    return verdict;
  }

  score.status = Status::kOk;
  score.rating.speech_s = speech_s;
  score.estimate = model_->estimate(score.rating);
  score.worst = {score.start_s, score.end_s, score.estimate.mos};
  measure(conversation, verdict);
  // Both are shares of the whole window.
  const double kept = conversation.normalised().seconds() / window.seconds();
  level.activity *= kept, score.measures.clipped_share *= kept;
  verdict.conversation = std::move(conversation);
  return verdict;
}

Assessment Judge::rate(const Conversation& conversation) const {
  Speech speech{conversation.normalised(), conversation.level()};
  Scratch<float> narrow;
  if (speech.rate_hz > model_->rate_hz()) {
    narrow = instruments_.to_telephone(speech.samples);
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

void Judge::measure(const Conversation& conversation, Verdict& verdict) const {
  const dsp::Audio audio = conversation.normalised();
  const auto [speech_power, noise_power] = inspection::speech_and_noise(conversation);
  const inspection::Clipping clipping = inspection::find_clipping(audio);
  verdict.score.measures = {
      .level = conversation.level(),
      .speech_power = speech_power,
      .noise_power = noise_power,
      .bandwidth_hz = instruments_.bandwidth(conversation),
      .clipped_share = double(clipping.samples) / audio.samples.size(),
      .srmr = options_.srmr ? dsp::srmr(audio.samples, audio.rate_hz, false) : NAN,
  };
  for (const dsp::Run ms : clipping.stretches_ms)
    mark(conversation, ms, Event::kClipping, verdict.events);

  const auto& concealed = verdict.score.rating.concealed;
  for (const dsp::Run run :
       dsp::runs_where(concealed.size(), [&](int t) { return concealed[t]; })) {
    const auto edge_ms = [](int t) { return t * Assessment::kStepMs - Assessment::kStepMs / 2; };
    mark(conversation, {edge_ms(run.start), edge_ms(run.end)}, Event::kConcealedLoss,
         verdict.events);
  }
}

}  // namespace voxgauge
