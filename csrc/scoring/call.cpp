#include "scoring/call.h"

#include "base/error.h"

namespace voxgauge {

Call::Call(std::shared_ptr<const Model> model, std::span<const int> rates_hz, Options options,
           bool are_related)
    : parties_(rates_hz.size()) {
  check_parties(rates_hz.size());
  const int size = are_related && parties_ == 2 ? 2 : 1;
  for (int first = 0; first < parties_; first += size)
    groups_.push_back(
        std::make_unique<PartyGroup>(first, model, rates_hz.subspan(first, size), options));
}

void Call::check_parties(std::int64_t count) {
  if (count >= 1 && count <= kMostParties) return;
  throw Error(Error::Kind::kArgument, "the call has " + std::to_string(count) + " parties; 1 to " +
                                          std::to_string(kMostParties) + " are accepted");
}

void Call::check(int party, const Samples& samples) const {
  check_open();
  const auto [group, own] = find(party);
  group.check(own, samples);
}

void Call::push(int party, const Samples& samples, Listener& listener) {
  check(party, samples);
  const auto [group, own] = find(party);
  state_ = State::kFailed;
  group.push(own, samples, listener);
  state_ = State::kOpen;
}

void Call::gap(int party, double seconds, bool lost, Listener& listener) {
  check_open();
  const auto [group, own] = find(party);
  if (!(seconds >= 0 && seconds <= kLongestGapS))
    throw Error(Error::Kind::kArgument, "a gap lasts from 0 to 86400 s");
  state_ = State::kFailed;
  group.gap(own, seconds, lost, listener);
  state_ = State::kOpen;
}

void Call::finish(Listener& listener) {
  check_open();
  state_ = State::kFailed;
  double end_s = 0;
  for (int party = 0; party < parties_; ++party) {
    const auto [group, own] = find(party);
    end_s = std::max(end_s, group.party(own).intake().clock_s());
  }
  for (const auto& group : groups_) group->finish(end_s, listener);
  state_ = State::kFinished;
}

Score Call::result(int party) const {
  const auto [group, own] = find(party);
  const scratch::Scope scope;
  return group.result(own);
}

Score Call::current(int party, Listener& listener) {
  const auto [group, own] = find(party);
  const scratch::Scope scope;
  if (state_ != State::kFinished) {
    check_open();
    state_ = State::kFailed;
    group.catch_up(listener);
    state_ = State::kOpen;
  }
  return group.current(own);
}

void Call::check_open() const {
  if (state_ == State::kOpen) return;
  const std::string name = parties() == 1 ? "the stream" : "the call";
  throw Error(Error::Kind::kState,
              name + (state_ == State::kFinished ? " has been finished"
                                                 : " failed earlier, and takes nothing more"));
}

std::pair<PartyGroup&, int> Call::find(int party) const {
  const int size = parties_ / groups_.size();
  if (party >= 0 && party < parties_) return {*groups_[party / size], party % size};
  throw Error(Error::Kind::kArgument, "there is no party " + std::to_string(party) +
                                          "; they are 0 to " + std::to_string(parties() - 1));
}

}  // namespace voxgauge
