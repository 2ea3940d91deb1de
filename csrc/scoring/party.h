// Scores one party of a call from its judged steps: its windows, its latest 8 s, and the whole.
#pragma once

#include "scoring/intake.h"
#include "scoring/ledger.h"
#include "scoring/window_analyser.h"
#include "scoring/window_plan.h"
#include "scoring/window_totals.h"

namespace voxgauge {

class Party {
 public:
  // Without allocating, it can be `lead_s` ahead of the steps that could be judged.
  Party(int index, std::shared_ptr<const Model> model, int rate_hz, Options options, double lead_s);

  const Model& model() const { return analyser_.model(); }
  Intake& intake() { return intake_; }
  const Intake& intake() const { return intake_; }
  const WindowPlan& plan() const { return plan_; }
  Ledger& ledger() { return ledger_; }

  // Moves the intake's next step to those that await their judgements, which come in order.
  const Step& pass_step();
  void add(const call::Judgement& judgement);
  void add(const call::Notice& notice, Listener& listener);
  void disown_speech();

  // Rating or analysing a window ahead of its deadline changes nothing but when the work is done.
  // A window model's rating is due so far, from 0 to 1, through the time that there is for it.
  bool is_rating_due(double phase) const;
  void rate_ahead();
  void analyse_ahead();
  // Its steps have been judged, and no more.
  void finish_window(Listener& listener);
  // Does the work that finishing a window has left for the next batch.
  void rate_ending();
  // Every step has been judged.
  void finish(Listener& listener);

  // Of the windows that are finished.
  Score result() const;
  Score current() const;

 private:
  // The sums over the windows that are finished.
  struct Totals {
    WindowTotals windows;
    StepSums evidence;
    double speech_s = 0, drowned_s = 0;
    inspection::SpeechSpectrum spectrum;
    inspection::Powers powers;
  };

  // Had the audio stopped where its silence began, the tail would have joined the window before. So
  // a window model's whole score is made that way too, in case no more sound comes.
  struct Ending {
    WindowPlan plan;
    std::int64_t clip_end;
    WindowTotals totals;
    bool is_rated = false;
  };

  // Where the open window's sound ends, if that is well before the window does.
  std::optional<std::int64_t> early_end() const;
  WindowAnalysis analyse(std::int64_t end, std::optional<std::int64_t> clip_end);
  void drop_ending_if_sound_before(std::int64_t place);
  void keep_audio();
  void deliver(const WindowAnalysis& analysis, bool is_last, Listener& listener);
  void tell_of_level(const Score& whole, bool is_last, Listener& listener);

  int index_;
  bool rates_ahead_;
  WindowAnalyser analyser_;
  Intake intake_;
  WindowPlan plan_;
  Ledger ledger_;
  Fifo<Step> unjudged_;
  StepLog log_;
  inspection::NoiseMeter noise_;

  SpanSums window_sums_;
  std::optional<WindowAnalysis> ahead_;
  bool is_rated_ahead_ = false, is_finished_ = false;
  std::vector<Event> window_events_;
  Totals totals_;
  std::int64_t rated_windows_ = 0;
  std::int64_t drowned_ms_ = 0;                  // In findings that have ended.
  std::optional<std::int64_t> drowned_from_ms_;  // In one that has not.
  double disowned_until_s_ = 0;
  std::optional<Ending> ending_;
};

}  // namespace voxgauge
