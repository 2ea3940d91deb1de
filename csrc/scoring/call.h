// A call: its parties' audio on one clock. Files, pipes, captures and live users all feed one.
//
// A mono stream is a call of one party. Two parties are judged together, and more than two are
// independent channels. How the audio is cut into pushes, and the order in which the parties are
// pushed, changes nothing.
#pragma once

#include <vector>

#include "scoring/party_group.h"

namespace voxgauge {

// One call belongs to one thread at a time.
class Call {
 public:
  static constexpr int kMostParties = 64;
  static constexpr double kLongestGapS = 86400;

  // There is a rate for each party. Unless `are_related`, even two parties are independent.
  Call(std::shared_ptr<const Model> model, std::span<const int> rates_hz, Options options,
       bool are_related = true);

  // Throws unless a call can have so many.
  static void check_parties(std::int64_t count);

  int parties() const { return parties_; }
  const Model& model() const { return groups_[0]->party(0).model(); }

  // Throws if push() would refuse these samples.
  void check(int party, const Samples& samples) const;
  // After an argument or audio error, nothing was taken. After any other failure, the call takes
  // nothing more.
  void push(int party, const Samples& samples, Listener& listener);
  // Lets time pass for a party, whose audio was lost or whose silence was not sent.
  void gap(int party, double seconds, bool lost, Listener& listener);
  // Fills out the shorter parties with silence, and rates what is left.
  void finish(Listener& listener);

  // Of the windows finished so far.
  Score result(int party) const;
  // Of the latest 8 s.
  Score current(int party, Listener& listener);
  // NaN unless two parties are judged together.
  call::Turns turns() const { return groups_[0]->turns(); }

 private:
  enum class State { kOpen, kFailed, kFinished };

  void check_open() const;
  // The party's group, and its number there. Throws if there is no such party.
  std::pair<PartyGroup&, int> find(int party) const;

  int parties_;
  std::vector<std::unique_ptr<PartyGroup>> groups_;
  State state_ = State::kOpen;
};

}  // namespace voxgauge
