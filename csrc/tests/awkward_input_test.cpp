// Runs a model, and the measurements around it, on input that is nothing like a call.
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include "check.h"
#include "scoring/call.h"
#include "scoring/methods.h"

namespace {

using namespace voxgauge;

double tone(double t) { return 0.3 * std::sin(2 * std::numbers::pi * 1000 * t); }
double click(double t) { return t == 0.25 ? 30 : 0; }
double silence(double) { return 0; }

double hiss(double) {
  static std::minstd_rand random;
  return std::normal_distribution(0.0, 0.1)(random);
}

// Gliding harmonics in syllables.
double babbling(double t) {
  const double phase = 2 * std::numbers::pi * (130 * t + 3 * std::sin(5 * t));
  double sum = 0;
  for (int k = 1; k < 20; ++k) sum += std::sin(k * phase) * (1.2 + std::sin(0.9 * k + 7 * t)) / k;
  return 0.1 * sum * std::max(0.0, std::sin(19 * t) + 0.4 * std::sin(3 * t));
}

std::vector<float> generate(double seconds, int rate_hz, double (*at_time)(double)) {
  std::vector<float> signal(seconds * rate_hz);
  for (std::size_t n = 0; n < signal.size(); ++n) signal[n] = at_time(double(n) / rate_hz);
  return signal;
}

// Straight to the method, since a stream would turn most of these away.
void test_the_method(const Model& model) {
  for (const auto source : {tone, hiss, babbling, click, silence}) {
    for (const double seconds : {0.5, 0.537, 11.99}) {
      std::vector<float> window = generate(seconds, model.rate_hz(), source);
      const dsp::SpeechLevel level = dsp::speech_level(window, model.rate_hz());
      dsp::normalise(window, level, window.data());
      const Assessment rating =
          model.rate(Speech{{window, model.rate_hz()}, level}, Scale::kNarrowband);
      const auto finite = [](float value) { return std::isfinite(value); };
      check(finite(rating.mos) && std::ranges::all_of(rating.parameters, finite), "all is finite");
    }
  }
}

struct Bounds final : Listener {
  std::int64_t end_ms;

  void on_finding(int, const Finding& f, voxgauge_phase) override {
    check(f.start_ms >= 0 && f.start_ms <= f.end_ms && f.end_ms <= end_ms,
          "a finding is in bounds");
  }
  void on_event(int, const Event& e, voxgauge_phase) override {
    check(e.start_ms >= 0 && e.start_ms < e.end_ms && e.end_ms <= end_ms, "an event is in bounds");
  }
  void on_window(int, const Score& w) override {
    const Measures& m = w.measures;
    check(w.status != Status::kOk ||
              std::isfinite(w.estimate.mos + m[VOXGAUGE_MEASURE_SNR_DB] +
                            m[VOXGAUGE_MEASURE_BANDWIDTH_HZ] + m[VOXGAUGE_MEASURE_CLIPPED_SHARE]),
          "a rated window has its measures");
  }
};

// Speech, spliced at random with the other sounds, and taken to be at odd rates.
void test_the_stream(const std::shared_ptr<Model>& model) {
  std::minstd_rand random;
  const auto call = example_call(0, 22);
  for (const int rate_hz : {8000, 8000, 8000, 8001, 9000, 11025}) {
    std::vector<float> signal(4000 + random() % (call.size() - 4000));
    Samples{Encoding::kMuLaw, call.data(), call.size()}.read(0, signal);
    for (const auto source : {tone, hiss, babbling, click, silence, silence}) {
      const std::size_t start = random() % signal.size(), size = random() % (1 << random() % 16);
      for (std::size_t n = start; n < std::min(signal.size(), start + size); ++n)
        signal[n] = source(n / 8000.0);
    }
    Bounds bounds;
    bounds.end_ms = 1000 * signal.size() / rate_hz + 1;
    Call stream(model, {&rate_hz, 1}, {Scale::kNarrowband});
    stream.push(0, {Encoding::kFloat, signal.data(), signal.size()}, bounds);
    stream.finish(bounds);
    check(std::abs(stream.result(0).end_s - double(signal.size()) / rate_hz) < 1e-3,
          "the duration is kept");
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::puts("usage: awkward_input_test MODEL_FILE"), 2;
  const std::string bytes = read_file(argv[1]);
  const auto model = load_model(std::as_bytes(std::span(bytes)));
  test_the_method(*model);
  test_the_stream(model);
  return summary();
}
