#include "scoring/party_group.h"

#include <algorithm>
#include <atomic>

#include "base/error.h"

namespace voxgauge {
namespace {

constexpr int kLiveBatchSteps = 16;
constexpr double kLiveBatchS = kLiveBatchSteps * kStepMs / 1000.0;
// A push this long is not in step with a clock, so it gets the largest batches, and no work ahead.
constexpr double kBulkS = 0.5;
constexpr double kLossesApartS = 10;

// Even the latest batch judges a window's last step before the window's deadline.
static_assert(StepAnalyser::kLookaheadSteps + 2 + kLiveBatchSteps +
                  call::Analyser::kLookaheadSteps <=
              1000 * WindowPlan::kShortestTailS / kStepMs);

// From 0 to 1. Multiples of the golden ratio lie evenly, however many are taken.
double next_phase() {
  static std::atomic<std::uint32_t> groups = 0;
  return std::uint32_t(groups.fetch_add(1, std::memory_order_relaxed) * 2654435769u) * 0x1p-32;
}

std::vector<Party> make_parties(int first, const std::shared_ptr<const Model>& model,
                                std::span<const int> rates_hz, Options options) {
  std::vector<Party> parties;
  parties.reserve(rates_hz.size());
  const double lead_s = rates_hz.size() > 1 ? PartyGroup::kFreeLeadS : 0;
  for (const int rate_hz : rates_hz) parties.emplace_back(first++, model, rate_hz, options, lead_s);
  return parties;
}

std::vector<int> analysis_rates_hz(const std::vector<Party>& parties) {
  std::vector<int> rates_hz;
  for (const Party& party : parties) rates_hz.push_back(party.intake().rate_hz());
  return rates_hz;
}

// A place in a party's audio, in a unit that parties of both rates share.
std::int64_t time_of(std::int64_t place, const Party& party) {
  return party.intake().rate_hz() == dsp::kWideRateHz ? place : 2 * place;
}

}  // namespace

PartyGroup::PartyGroup(int first, const std::shared_ptr<const Model>& model,
                       std::span<const int> rates_hz, Options options)
    : parties_(make_parties(first, model, rates_hz, options)),
      analyser_(analysis_rates_hz(parties_)),
      phase_(next_phase()) {
  next_batch_s_.fill(phase_ * kLiveBatchS);
}

void PartyGroup::check(int party, const Samples& samples) const {
  const Intake& intake = parties_[party].intake();
  if (parties_.size() == 2 && intake.clock_s() + double(samples.count) / intake.input_rate_hz() >
                                  parties_[1 - party].intake().clock_s() + kMostLeadS) {
    throw Error(Error::Kind::kArgument,
                "party " + std::to_string(party) +
                    " would be over 30 minutes ahead of the other; push the other's audio, or "
                    "tell of its gap");
  }
  samples.check(intake.clock_s(), intake.input_rate_hz());
}

void PartyGroup::push(int party, const Samples& samples, Listener& listener) {
  listener_ = &listener;
  Intake& intake = parties_[party].intake();
  const bool is_bulk = samples.count >= kBulkS * intake.input_rate_hz();
  alignas(64) float buffer[Intake::kBlock];
  for (std::size_t start = 0; start < samples.count; start += Intake::kBlock) {
    while (intake.owes_silence()) intake.fill(), work(party, is_bulk), fill_gaps(is_bulk);
    intake.push(samples.read(start, buffer));
    work(party, is_bulk);
    fill_gaps(is_bulk);
  }
  if (losses_[party] && intake.clock_s() > losses_[party]->end_s + kLossesApartS)
    tell_of_loss(party, VOXGAUGE_ENDED);
}

void PartyGroup::gap(int party, double seconds, bool lost, Listener& listener) {
  listener_ = &listener;
  Intake& intake = parties_[party].intake();
  const double start_s = intake.clock_s();
  intake.add_gap(seconds, lost ? call::Gap::kLost : call::Gap::kSuppressed);
  std::optional<Loss>& loss = losses_[party];
  if (loss && start_s > loss->end_s + kLossesApartS) tell_of_loss(party, VOXGAUGE_ENDED);
  if (lost && intake.clock_s() > start_s) {
    const bool is_new = !loss;
    loss = {is_new ? start_s : loss->start_s, intake.clock_s()};
    if (is_new) tell_of_loss(party, VOXGAUGE_BEGAN);
  }
  fill_gaps(seconds >= kBulkS);
}

void PartyGroup::tell_of_loss(int party, voxgauge_phase phase) {
  const Finding finding{VOXGAUGE_FINDING_AUDIO_MISSING,
                        std::llround(1000 * losses_[party]->start_s),
                        std::llround(1000 * losses_[party]->end_s)};
  if (phase == VOXGAUGE_ENDED) losses_[party].reset();
  parties_[party].ledger().tell(finding, phase, *listener_);
}

void PartyGroup::fill_gaps(bool is_bulk) {
  while (true) {
    const auto last = std::ranges::min_element(parties_, {}, [](const Party& party) {
      return std::pair(party.intake().filled_s(), !party.intake().owes_silence());
    });
    if (!last->intake().owes_silence()) return;
    last->intake().fill();
    work(last - parties_.begin(), is_bulk);
  }
}

void PartyGroup::work(int party, bool is_bulk) {
  Intake& intake = parties_[party].intake();
  const bool is_batch = intake.filled_s() >= next_batch_s_[party];
  while (next_batch_s_[party] <= intake.filled_s()) next_batch_s_[party] += kLiveBatchS;
  const bool is_rating_due = !is_bulk && parties_[party].is_rating_due(phase_);
  if (!is_batch && !is_bulk && !is_rating_due && !next_window().second) return;

  const scratch::Scope scope;
  if (is_rating_due) parties_[party].rate_ahead();
  // Before any more steps are judged, since the log of them is short.
  if (is_batch) parties_[party].rate_ending();
  const int least = is_batch && !is_bulk ? 1 : StepAnalyser::kMaxSteps;
  while (intake.due() >= least) intake.analyse();
  advance();
  if (!is_batch || is_bulk) return;
  for (Party& each : parties_) each.analyse_ahead();
}

void PartyGroup::catch_up(Listener& listener) {
  listener_ = &listener;
  for (Party& party : parties_) {
    while (party.intake().due() > 0) party.intake().analyse();
  }
  advance();
}

std::pair<Party*, bool> PartyGroup::next_window() {
  const auto deadline = [](const Party& party) { return time_of(party.plan().deadline(), party); };
  Party& next = *std::ranges::min_element(parties_, {}, deadline);
  return {&next, std::ranges::all_of(parties_, [&](const Party& party) {
            return time_of(party.intake().audio().end(), party) >= deadline(next);
          })};
}

void PartyGroup::advance() {
  while (true) {
    const auto [party, is_due] = next_window();
    if (judged_ < party->plan().end_step()) {
      if (passed_ == total_steps_ || !has_step(is_due)) return;
      judge_step();
    } else if (is_due) {
      party->finish_window(*listener_);
    } else {
      return;
    }
  }
}

bool PartyGroup::has_step(bool may_analyse) {
  return std::ranges::all_of(parties_, [&](Party& party) {
    Intake& intake = party.intake();
    while (may_analyse && !intake.has_step() && intake.due() > 0) intake.analyse();
    return intake.has_step();
  });
}

// Two parties' samples must be on one clock. A lone party's are cut where its own steps are, so
// that silence before them cannot change what is found.
int PartyGroup::shift(const Intake& intake) const {
  if (parties_.size() > 1 || !intake.origin()) return 0;
  return *intake.origin() - intake.first_step() * intake.step_size();
}

void PartyGroup::judge_step() {
  std::array<call::Heard, 2> heard{};
  std::array<AudioRing::View, 2> views;
  for (std::size_t p = 0; p < parties_.size(); ++p) {
    Intake& intake = parties_[p].intake();
    const bool has_begun = intake.origin() && passed_ >= intake.first_step();
    const std::int64_t start = passed_ * intake.step_size() + (has_begun ? shift(intake) : 0);
    views[p] =
        intake.audio().view(start, std::min(start + intake.step_size(), intake.audio().end()));
    const call::Gap gap = intake.gap();
    heard[p] = {&parties_[p].pass_step(), views[p].samples, gap};
  }
  ++passed_;
  analyser_.push(std::span(heard).first(parties_.size()), *this);
}

void PartyGroup::finish(double end_s, Listener& listener) {
  listener_ = &listener;
  for (Party& party : parties_)
    party.intake().add_gap(end_s - party.intake().clock_s(), call::Gap::kNone);
  for (int p = 0; p < std::ssize(parties_); ++p) {
    Intake& intake = parties_[p].intake();
    for (fill_gaps(true); intake.owes_silence(); fill_gaps(true)) intake.fill(), work(p, true);
  }
  const scratch::Scope scope;
  std::int64_t steps = 0, end_ms = 0;
  for (Party& party : parties_) {
    Intake& intake = party.intake();
    intake.finish();
    const std::int64_t size = intake.audio().end() - shift(intake);
    steps = std::max(steps, (size + intake.step_size() - 1) / intake.step_size());
    end_ms = std::max(end_ms, 1000 * size / intake.rate_hz());
  }
  total_steps_ = steps;
  catch_up(listener);
  while (passed_ < steps) judge_step();
  analyser_.finish(end_ms, *this);
  for (int p = 0; p < std::ssize(parties_); ++p) {
    if (losses_[p]) tell_of_loss(p, VOXGAUGE_ENDED);
    parties_[p].finish(listener);
  }
}

call::Turns PartyGroup::turns() const {
  return parties_.size() == 2 ? analyser_.turns() : call::Turns{NAN, NAN, NAN};
}

Score PartyGroup::with_echo(Score score, int party) const {
  const call::EchoPath echo = analyser_.echo_on(party);
  score.measures[VOXGAUGE_MEASURE_ECHO_DELAY_MS] = echo.delay_ms;
  score.measures[VOXGAUGE_MEASURE_ECHO_LOSS_DB] = echo.loss_db;
  return score;
}

void PartyGroup::on_step(std::int64_t, std::span<const call::Judgement> judgements) {
  for (std::size_t p = 0; p < parties_.size(); ++p) parties_[p].add(judgements[p]);
  ++judged_;
}

void PartyGroup::on_notice(const call::Notice& notice) {
  Party& party = parties_[notice.party];
  const Intake& intake = party.intake();
  call::Notice timed = notice;
  for (std::int64_t* ms : {&timed.start_ms, &timed.end_ms}) {
    const std::int64_t place = *ms * intake.rate_hz() / 1000 + shift(intake);
    *ms = 1000 * std::clamp<std::int64_t>(place, 0, intake.audio().end()) / intake.rate_hz();
  }
  party.add(timed, *listener_);
}

void PartyGroup::on_false_start(int party) { parties_[party].disown_speech(); }

}  // namespace voxgauge
