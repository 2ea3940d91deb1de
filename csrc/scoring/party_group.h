// One party, or two that are judged together. It decides when each piece of work is done.
//
// Steps are analysed in batches, which are far faster than single steps. Each group has its batches
// at a phase of its own, so that calls which started together do not all work in the same instant.
// None of this can change a result: steps are judged in order, and never past the end of a window
// until that window's deadline has come.
#pragma once

#include "call/analyser.h"
#include "scoring/party.h"
#include "scoring/samples.h"

namespace voxgauge {

class PartyGroup final : call::Observer {
 public:
  // How far one party may be ahead of the other without allocating, and at all.
  static constexpr double kFreeLeadS = 2, kMostLeadS = 1800;

  // The call counts these parties from `first`. Here they are counted from 0.
  PartyGroup(int first, const std::shared_ptr<const Model>& model, std::span<const int> rates_hz,
             Options options);

  const Party& party(int party) const { return parties_[party]; }
  // Throws if push() would refuse these samples.
  void check(int party, const Samples& samples) const;
  void push(int party, const Samples& samples, Listener& listener);
  void gap(int party, double seconds, bool lost, Listener& listener);
  // Does the work that is waiting for its batch.
  void catch_up(Listener& listener);
  void finish(double end_s, Listener& listener);

  Score result(int party) const { return with_echo(parties_[party].result(), party); }
  Score current(int party) const { return with_echo(parties_[party].current(), party); }
  call::Turns turns() const;

 private:
  // A lost stretch, or several that are close.
  struct Loss {
    double start_s, end_s;
  };

  // Makes the silence of gaps, as far as the other party has come.
  void fill_gaps(bool is_bulk);
  // Does what is due, now that the party's audio has grown.
  void work(int party, bool is_bulk);
  // Judges the steps that have been analysed, and finishes the windows whose deadlines have come.
  void advance();
  bool has_step(bool may_analyse);
  int shift(const Intake& intake) const;
  void judge_step();
  // The party whose window has the next deadline, and whether that has come.
  std::pair<Party*, bool> next_window();
  void tell_of_loss(int party, voxgauge_phase phase);
  Score with_echo(Score score, int party) const;

  void on_step(std::int64_t step, std::span<const call::Judgement> judgements) override;
  void on_notice(const call::Notice& notice) override;
  void on_false_start(int party) override;

  std::vector<Party> parties_;
  call::Analyser analyser_;
  std::int64_t passed_ = 0, judged_ = 0;
  std::optional<std::int64_t> total_steps_;  // Once the call has ended.
  double phase_;                             // From 0 to 1.
  std::array<double, 2> next_batch_s_;
  std::array<std::optional<Loss>, 2> losses_;
  Listener* listener_ = nullptr;  // Of the function that is under way.
};

}  // namespace voxgauge
