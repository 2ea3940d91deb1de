#include "scoring/call.h"

#include "base/error.h"

namespace voxgauge {

Call::Call(std::shared_ptr<const Model> model, std::span<const int> rates_hz, Options options,
           bool are_related)
    : is_dialogue_(are_related && rates_hz.size() == 2) {
  check_parties(rates_hz.size());
  parties_.reserve(rates_hz.size());
  for (const int rate_hz : rates_hz) parties_.emplace_back(parties(), model, rate_hz, options);
}

void Call::check_parties(std::int64_t count) {
  if (count >= 1 && count <= kMostParties) return;
  throw Error(Error::Kind::kArgument, "the call has " + std::to_string(count) + " parties; 1 to " +
                                          std::to_string(kMostParties) + " are accepted");
}

void Call::check(int party, const Samples& samples) const {
  check_open();
  check_party(party);
  samples.check(parties_[party].clock_s(), parties_[party].input_rate_hz());
}

void Call::push(int party, const Samples& samples, Listener& listener) {
  check(party, samples);
  state_ = State::kFailed;
  parties_[party].push(samples, listener);
  state_ = State::kOpen;
}

void Call::gap(int party, double seconds, bool, Listener& listener) {
  check_open();
  check_party(party);
  if (!(seconds >= 0 && seconds <= kLongestGapS))
    throw Error(Error::Kind::kArgument, "a gap lasts from 0 to 86400 s");
  state_ = State::kFailed;
  parties_[party].pass(seconds, listener);
  state_ = State::kOpen;
}

void Call::finish(Listener& listener) {
  check_open();
  state_ = State::kFinished;
  double end_s = 0;
  for (const Party& party : parties_) end_s = std::max(end_s, party.clock_s());
  for (Party& party : parties_) {
    party.pass(end_s - party.clock_s(), listener);
    party.finish(listener);
  }
  for (int party = 0; is_dialogue_ && party < 2; ++party) {
    if (is_one_way(result(party).assessment.speech_s, result(1 - party).assessment.speech_s)) {
      const Finding finding{VOXGAUGE_FINDING_ONE_WAY, 0, std::llround(1000 * end_s)};
      parties_[party].ledger().tell(finding, VOXGAUGE_ENDED, listener);
    }
  }
}

Score Call::result(int party) const {
  check_party(party);
  return parties_[party].result();
}

Score Call::current(int party, Listener&) {
  check_party(party);
  return parties_[party].current();
}

void Call::check_open() const {
  if (state_ == State::kOpen) return;
  const std::string name = parties() == 1 ? "the stream" : "the call";
  throw Error(Error::Kind::kState,
              name + (state_ == State::kFinished ? " has been finished"
                                                 : " failed earlier, and takes nothing more"));
}

void Call::check_party(int party) const {
  if (party >= 0 && party < parties()) return;
  throw Error(Error::Kind::kArgument, "there is no party " + std::to_string(party) +
                                          "; they are 0 to " + std::to_string(parties() - 1));
}

}  // namespace voxgauge
