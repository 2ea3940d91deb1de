// Runs a model on awkward input, without Python. Most useful under the sanitizers; the
// numerical tests are in tests/.
#include <cmath>
#include <cstdio>
#include <fstream>
#include <functional>
#include <iterator>
#include <numbers>
#include <random>

#include "base/error.h"
#include "scoring/methods.h"
#include "scoring/stream.h"

namespace {

using namespace voxgauge;
using Signal = std::vector<float>;

int passed = 0, failed = 0;

void check(bool condition, const std::string& promise) {
  ++(condition ? passed : failed);
  if (!condition) std::printf("FAILED: %s\n", promise.c_str());
}

bool throws(Error::Kind kind, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.kind() == kind;
  }
  return false;
}

Signal generate(double seconds, int rate_hz, const std::function<double(double)>& at_time) {
  Signal signal(seconds * rate_hz);
  for (std::size_t n = 0; n < signal.size(); ++n) signal[n] = at_time(double(n) / rate_hz);
  return signal;
}

double tone(double t) { return 0.3 * std::sin(2 * std::numbers::pi * 1000 * t); }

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

Score score(const std::shared_ptr<Model>& model, const Signal& signal, int rate_hz,
            std::size_t chunk) {
  Stream stream(model, rate_hz, Scale::kNarrowband);
  std::vector<Score> windows;
  for (std::size_t start = 0; start < signal.size(); start += chunk) {
    stream.push(&signal[start], std::min(chunk, signal.size() - start), 1, windows);
  }
  return stream.finish(windows);
}

void test_a_long_stream(const std::shared_ptr<Model>& model, int minutes) {
  const Signal minute = generate(60, 8000, [](double t) { return babbling(t) + 0.02 * hiss(t); });
  Stream stream(model, 8000, Scale::kNarrowband);
  std::vector<Score> windows;
  for (int i = 0; i < minutes; ++i) stream.push(minute.data(), minute.size(), 1, windows);
  check(stream.finish(windows).end_s() == 60 * minutes &&
            std::ssize(windows) == (60 * minutes + 4) / 8,
        model->id() + ": a long stream is cut into windows");
}

void test_model(std::span<const std::byte> bytes, int minutes) {
  const auto model = load_model(bytes);
  const std::string id = model->id() + ": ";

  for (const int rate_hz : {8000, 11025, 48001}) {
    const Signal signal = generate(12.7, rate_hz, babbling);
    const Score whole = score(model, signal, rate_hz, signal.size());
    const Score pieces = score(model, signal, rate_hz, 157);
    check(whole.rating.mos == pieces.rating.mos && whole.level.power == pieces.level.power,
          id + "chunking changes nothing");
    check(std::abs(whole.end_s() - 12.7) < 1e-3, id + "the duration is kept");
  }

  check(score(model, {}, 8000, 1).status == Status::kTooShort, id + "nothing is too short");
  check(score(model, generate(0.3, 8000, babbling), 8000, 160).status == Status::kTooShort,
        id + "0.3 s is too short");
  check(score(model, Signal(40000), 8000, 160).status == Status::kNoSpeech, id + "silence");

  // Straight to the method, since a stream would turn most of these away.
  const auto click = [](double t) { return t == 0.25 ? 60.0 : 0.0; };
  const auto silence = [](double) { return 0.0; };
  for (const auto source : {tone, hiss, babbling, +click, +silence}) {
    for (const double seconds : {0.5, 0.537, 11.99}) {
      Signal window = generate(seconds, model->rate_hz(), source);
      const dsp::SpeechLevel level = dsp::speech_level(window, model->rate_hz());
      dsp::normalise(window, level, window.data());
      const Rating rating = model->rate(window, level, Scale::kNarrowband);
      const auto finite = [](float value) { return std::isfinite(value); };
      check(finite(rating.mos) && std::ranges::all_of(rating.parameters, finite),
            id + "all is finite");
    }
  }

  test_a_long_stream(model, minutes);
  check(throws(Error::Kind::kAudio, [&] { score(model, {0, NAN}, 8000, 2); }), id + "NaN");
  check(throws(Error::Kind::kAudio, [&] { score(model, {}, 7999, 1); }), id + "a low rate");
  for (std::size_t size = 0; size < bytes.size(); size = 2 * size + 1) {
    check(throws(Error::Kind::kModel, [&] { load_model(bytes.first(size)); }), id + "a cut file");
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return std::puts("usage: core_test MODEL_FILE MINUTES"), 2;
  std::ifstream file(argv[1], std::ios::binary);
  const std::vector<char> bytes{std::istreambuf_iterator<char>(file), {}};
  test_model(std::as_bytes(std::span(bytes)), std::stoi(argv[2]));
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed > 0 || passed == 0;
}
