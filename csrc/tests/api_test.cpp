// The promises of voxgauge.h about results, errors and threads.
#include <voxgauge.h>

#include <cmath>
#include <cstring>
#include <thread>

#include "check.h"

namespace {

struct Log {
  std::vector<double> numbers;
  voxgauge_stream* stream = nullptr;
  int refusals = 0;
};

voxgauge_options logging_to(Log& log, int rate_hz = 8000) {
  voxgauge_options options = VOXGAUGE_OPTIONS(rate_hz);
  options.user = &log;
  options.on_window = [](const voxgauge_result* w, void* user) {
    static_cast<Log*>(user)->numbers.push_back(w->status ? -w->status : w->mos + w->snr_db);
  };
  options.on_event = [](const voxgauge_event* e, void* user) {
    static_cast<Log*>(user)->numbers.push_back(int(e->kind) + e->start_s + e->end_s);
  };
  return options;
}

std::vector<double> run(const voxgauge_model* model, const std::vector<std::uint8_t>& call,
                        int rate_hz, std::size_t chunk) {
  Log log;
  const voxgauge_options options = logging_to(log, rate_hz);
  voxgauge_result result = VOXGAUGE_RESULT;
  if (chunk == 0) {
    voxgauge_score(model, &options, VOXGAUGE_MULAW, call.data(), call.size(), &result);
  } else {
    voxgauge_stream_create(model, &options, &log.stream);
    for (std::size_t n = 0; n < call.size(); n += chunk) {
      voxgauge_stream_push(log.stream, VOXGAUGE_MULAW, &call[n], std::min(chunk, call.size() - n));
    }
    voxgauge_stream_finish(log.stream, &result);
    voxgauge_stream_destroy(log.stream);
  }
  log.numbers.push_back(result.mos);  // NaN equals nothing, so a failure shows.
  return log.numbers;
}

void test_chunks_and_threads_change_nothing(const char* method, int rate_hz) {
  voxgauge_model* model;
  check(!voxgauge_model_builtin(method, &model), "a built-in model loads");
  const auto call = example_call(1, 13.7);
  std::vector<double> results[3];
  {
    const std::jthread one([&] { results[0] = run(model, call, rate_hz, 160); });
    const std::jthread two([&] { results[1] = run(model, call, rate_hz, 4099); });
    results[2] = run(model, call, rate_hz, 0);
  }
  check(results[0] == results[2] && results[1] == results[2],
        std::string(method) + " is repeatable");
  voxgauge_model_destroy(model);
}

void expect(voxgauge_error got, voxgauge_error wanted, const char* words) {
  check(got == wanted && std::strstr(voxgauge_error_message(), words),
        std::string("an error says: ") + words + "; it said: " + voxgauge_error_message());
}

void test_bad_models(const std::string& path) {
  voxgauge_model* model;
  expect(voxgauge_model_builtin("gan", &model), VOXGAUGE_ERROR_ARGUMENT, "the choices are");
  check(!model, "a failed load leaves null");
  expect(voxgauge_model_builtin(nullptr, nullptr), VOXGAUGE_ERROR_ARGUMENT, "is null");
  expect(voxgauge_model_from_file(nullptr, &model), VOXGAUGE_ERROR_ARGUMENT, "path is null");
  expect(voxgauge_model_from_file("/no/such.vgm", &model), VOXGAUGE_ERROR_MODEL, "No such file");
  expect(voxgauge_model_from_file(VOXGAUGE_EXAMPLES, &model), VOXGAUGE_ERROR_MODEL, "examples");
  expect(voxgauge_model_from_memory(nullptr, 9, &model), VOXGAUGE_ERROR_ARGUMENT, "is null");
  std::string bytes = read_file(path);
  for (std::size_t size = 0; size < bytes.size(); size = 2 * size + 1) {
    expect(voxgauge_model_from_memory(bytes.data(), size, &model), VOXGAUGE_ERROR_MODEL,
           "model file");
  }
  bytes[bytes.size() / 2] ^= 1;
  expect(voxgauge_model_from_memory(bytes.data(), bytes.size(), &model), VOXGAUGE_ERROR_MODEL,
         "checksum");
}

void test_misuse(const std::string& path) {
  voxgauge_model* model;
  check(!voxgauge_model_from_file(path.c_str(), &model), "a model file loads");
  voxgauge_stream* stream;
  voxgauge_options options = VOXGAUGE_OPTIONS(7999), unsized{};
  voxgauge_result result = VOXGAUGE_RESULT, no_size{};
  constexpr auto kArgument = VOXGAUGE_ERROR_ARGUMENT;
  expect(voxgauge_stream_create(model, &options, &stream), VOXGAUGE_ERROR_AUDIO, "7999 Hz");
  options.rate_hz = 8000;
  expect(voxgauge_stream_create(nullptr, &options, &stream), kArgument, "model is null");
  expect(voxgauge_stream_create(model, nullptr, &stream), kArgument, "is null");
  expect(voxgauge_stream_create(model, &unsized, &stream), kArgument, "VOXGAUGE_OPTIONS");
  expect(voxgauge_stream_create(model, &options, nullptr), kArgument, "is null");
  for (const int scale : {-1, int{VOXGAUGE_CALIBRATED}, 99}) {
    options.scale = scale;
    expect(voxgauge_stream_create(model, &options, &stream), kArgument, "scale");
  }
  options.scale = 0;
  voxgauge_stream_create(model, &options, &stream);

  expect(voxgauge_stream_push(reinterpret_cast<voxgauge_stream*>(model), 0, "", 0), kArgument,
         "not a voxgauge_stream");
  expect(voxgauge_model_destroy(reinterpret_cast<voxgauge_model*>(stream)), kArgument,
         "not a voxgauge_model");
  check(!voxgauge_model_destroy(model), "a model can go before its streams");
  const float samples[] = {0, NAN};
  expect(voxgauge_stream_push(nullptr, VOXGAUGE_FLOAT, samples, 1), kArgument, "stream is null");
  expect(voxgauge_stream_push(stream, 4, samples, 1), kArgument, "encoding");
  expect(voxgauge_stream_push(stream, VOXGAUGE_FLOAT, nullptr, 1), kArgument, "null");
  expect(voxgauge_stream_push(stream, VOXGAUGE_ALAW, samples, -1), kArgument, "count");
  expect(voxgauge_stream_push(stream, VOXGAUGE_FLOAT, samples, 2), VOXGAUGE_ERROR_AUDIO, "NaN");
  expect(voxgauge_stream_finish(stream, nullptr), kArgument, "result is null");
  expect(voxgauge_stream_finish(stream, &no_size), kArgument, "VOXGAUGE_RESULT");

  const auto call = example_call(0, 5);
  check(!voxgauge_stream_push(stream, VOXGAUGE_MULAW, call.data(), call.size()) &&
            !voxgauge_stream_finish(stream, &result) && result.end_s == 5 &&
            result.status == VOXGAUGE_RATED,
        "a stream goes on after refused calls, having taken nothing from them");
  expect(voxgauge_stream_push(stream, VOXGAUGE_FLOAT, samples, 1), VOXGAUGE_ERROR_STATE,
         "finished");
  expect(voxgauge_stream_finish(stream, &result), VOXGAUGE_ERROR_STATE, "finished");
  check(!voxgauge_stream_destroy(stream) && !voxgauge_stream_destroy(nullptr) &&
            !voxgauge_model_destroy(nullptr) && !voxgauge_model_id(nullptr),
        "null can be destroyed");
}

void test_callbacks_and_growth() {
  voxgauge_model* model;
  voxgauge_model_builtin(nullptr, &model);
  const auto call = example_call(0, 13);
  Log log;
  voxgauge_options options = logging_to(log);
  options.on_window = [](const voxgauge_result*, void* user) {
    Log& log = *static_cast<Log*>(user);
    log.refusals += voxgauge_stream_push(log.stream, 0, nullptr, 0) == VOXGAUGE_ERROR_STATE;
    log.refusals += voxgauge_stream_destroy(log.stream) == VOXGAUGE_ERROR_STATE;
  };
  voxgauge_stream_create(model, &options, &log.stream);
  voxgauge_stream_push(log.stream, VOXGAUGE_MULAW, call.data(), call.size());
  check(log.refusals == 2, "a callback cannot use its own stream");

  struct {
    voxgauge_result known = VOXGAUGE_RESULT;
    double added_later = 7;
  } newer;
  newer.known.size = sizeof newer;
  check(!voxgauge_stream_result(log.stream, &newer.known) && newer.known.end_s == 8 &&
            newer.known.size == sizeof newer.known && newer.added_later == 7,
        "a newer program learns how much of its struct was filled");
  voxgauge_stream_destroy(log.stream);

  voxgauge_result silent = VOXGAUGE_RESULT;
  const std::vector<std::uint8_t> idle(40000, 0xD5);
  options = VOXGAUGE_OPTIONS(8000);
  voxgauge_score(model, &options, VOXGAUGE_ALAW, idle.data(), idle.size(), &silent);
  check(silent.status == VOXGAUGE_NO_SPEECH && std::isnan(silent.mos), "an idle line has no score");
  check(voxgauge_is_one_way(&silent, &newer.known) && !voxgauge_is_one_way(&silent, &silent),
        "one-way audio is told");

  options.on_window = [](const voxgauge_result*, void*) { throw 1; };
  expect(voxgauge_score(model, &options, VOXGAUGE_MULAW, call.data(), call.size(), &silent),
         VOXGAUGE_ERROR_INTERNAL, "callback");
  voxgauge_model_destroy(model);
}

void test_a_call() {
  voxgauge_model* model;
  voxgauge_model_builtin(nullptr, &model);
  std::vector<std::string> told;
  voxgauge_options options = VOXGAUGE_OPTIONS(8000);
  options.user = &told;
  options.on_finding = [](const voxgauge_finding* f, void* user) {
    if (f->phase == VOXGAUGE_BEGAN && f->party == 1 && std::strlen(f->text) > 0)
      static_cast<std::vector<std::string>*>(user)->push_back(voxgauge_finding_name(f->code));
  };
  voxgauge_call* call;
  constexpr auto kArgument = VOXGAUGE_ERROR_ARGUMENT;
  expect(voxgauge_call_create(model, &options, 0, nullptr, &call), kArgument, "0 parties");
  const int rates_hz[] = {8000, 16000};
  check(!voxgauge_call_create(model, &options, 2, rates_hz, &call), "a call is made");
  expect(voxgauge_call_push(call, 2, VOXGAUGE_MULAW, "", 0), kArgument, "no party 2");
  expect(voxgauge_call_gap(call, 1, NAN, 0), kArgument, "gap");

  // Half of it is speech, and a live call is one-way after 20 s of that.
  const auto talk = example_call(1, 60);
  voxgauge_result first = VOXGAUGE_RESULT, second = VOXGAUGE_RESULT;
  voxgauge_call_push(call, 0, VOXGAUGE_MULAW, talk.data(), talk.size());
  voxgauge_call_gap(call, 1, 60, 0);
  check(!voxgauge_call_current(call, 0, &first) && first.status == VOXGAUGE_RATED &&
            first.end_s > 56 && first.end_s - first.start_s <= 8,
        "the latest 8 s are rated");
  check(told == std::vector<std::string>{"one_way"}, "a finding is told while the call goes on");
  voxgauge_turns turns = VOXGAUGE_TURNS;
  check(!voxgauge_call_finish(call) && !voxgauge_call_result(call, 0, &first) &&
            !voxgauge_call_result(call, 1, &second) && !voxgauge_call_turns(call, &turns),
        "a finished call gives its results");
  check(first.end_s == 60 && first.measures[VOXGAUGE_MEASURE_SNR_DB] == first.snr_db &&
            second.party == 1 && second.findings == 1 << VOXGAUGE_FINDING_ONE_WAY &&
            turns.talk_over_s == 0,
        "each party has its own result");
  voxgauge_call_destroy(call);
  voxgauge_model_destroy(model);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::puts("usage: api_test MODEL_FILE | api_test threads"), 2;
  if (std::string(argv[1]) == "threads") {
    for (const char* method : {"neural", "p563", "anique", "augmented", "hmm"})
      test_chunks_and_threads_change_nothing(method, 8000);
    test_chunks_and_threads_change_nothing("anique", 8800);  // This rate needs the resampler.
    return summary();
  }
  test_bad_models(argv[1]);
  test_misuse(argv[1]);
  test_callbacks_and_growth();
  test_a_call();
  return summary();
}
