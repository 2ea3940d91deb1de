#include "call/analyser.h"

#include <vector>

#include "call/party.h"

namespace voxgauge::call {

static_assert(Analyser::kLookaheadSteps == kAhead);

struct Analyser::State {
  void advance(std::span<const Heard> heard, std::int64_t end_ms, Observer& observer);

  std::vector<Party> parties;
  TurnMeter turns;
  std::int64_t now = -kAhead;  // The next step to judge.
};

void Analyser::State::advance(std::span<const Heard> heard, std::int64_t end_ms,
                              Observer& observer) {
  const int count = parties.size();
  const bool is_pair = count == 2;
  const auto outlet = [&](int p) { return Outlet{observer, p, end_ms}; };
  for (int p = 0; p < count; ++p) parties[p].hear(heard[p]);
  if (is_pair) {
    for (const int p : {0, 1}) parties[p].trace_onsets();
    for (const int p : {0, 1}) parties[p].seek_echo_of(parties[1 - p], outlet(p));
  }
  const std::int64_t step = now++;
  if (step < 0) return;

  std::array<Judgement, kMostParties> judgements;
  for (int p = 0; p < count; ++p) {
    judgements[p] = parties[p].judge(is_pair ? &parties[1 - p] : nullptr, outlet(p));
  }
  if (is_pair) {
    for (const int p : {0, 1}) parties[p].watch_with(parties[1 - p], outlet(p));
    turns.advance(step, {parties[0].talk(), parties[1].talk()});
  }
  observer.on_step(step, std::span(judgements).first(count));
}

Analyser::Analyser(std::span<const int> rates_hz) : state_(std::make_unique<State>()) {
  state_->parties = std::vector<Party>(rates_hz.begin(), rates_hz.end());
}

Analyser::~Analyser() = default;

void Analyser::push(std::span<const Heard> parties, Observer& observer) {
  state_->advance(parties, INT64_MAX, observer);
}

void Analyser::finish(std::int64_t end_ms, Observer& observer) {
  const Step silence;
  const Heard heard[kMostParties] = {{&silence, {}}, {&silence, {}}};
  for (int i = 0; i < kAhead; ++i) state_->advance(heard, end_ms, observer);
  for (int p = 0; p < std::ssize(state_->parties); ++p)
    state_->parties[p].finish({observer, p, end_ms});
}

EchoPath Analyser::echo_on(int party) const { return state_->parties[party].echo(); }

Turns Analyser::turns() const { return state_->turns.turns(); }

}  // namespace voxgauge::call
