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

  // These need the steps to be judged exactly to the window's end. Analysing it ahead of its
  // deadline changes nothing but when the work is done.
  void analyse_ahead();
  void finish_window(Listener& listener);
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

  // Where the sound ends, if digital silence follows it up to `place`.
  std::optional<std::int64_t> sound_end(std::int64_t place) const;
  // Of the open window, taken to end at `end`. The clip ends too, if `clip_end` says where.
  WindowAnalysis analyse(std::int64_t end, std::optional<std::int64_t> clip_end,
                         std::vector<Event>* events) const;
  void rate_in_case_it_has_ended(std::int64_t clip_end);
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
  std::optional<std::int64_t> ahead_end_;  // Where that analysis took the clip to end.
  std::vector<Event> window_events_;
  Totals totals_;
  std::int64_t rated_windows_ = 0;
  std::int64_t drowned_ms_ = 0;                  // In findings that have ended.
  std::optional<std::int64_t> drowned_from_ms_;  // In one that has not.
  double disowned_until_s_ = 0;

  // A window model's whole assessment, should there be no sound after `step`.
  struct Ending {
    Assessment assessment;
    std::int64_t step;
  };
  std::optional<Ending> ending_;
};

}  // namespace voxgauge
