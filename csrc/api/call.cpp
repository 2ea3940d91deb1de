// Streams and calls. A stream is a call of one party.
#include "api/handle.h"

namespace voxgauge::api {
namespace {

// Sizes when each struct first came. A field added later is read or written only if `size` covers
// it.
constexpr std::size_t kLeastOptions = offsetof(voxgauge_options, user) + sizeof(void*);
constexpr std::size_t kLeastResult =
    offsetof(voxgauge_result, causes) + sizeof(voxgauge_result::causes);
constexpr std::size_t kLeastTurns = offsetof(voxgauge_turns, response_s) + sizeof(double);

voxgauge_result& checked_result(voxgauge_result* result) {
  return sized(result, kLeastResult, "the result", "VOXGAUGE_RESULT");
}

Samples checked_samples(int encoding, const void* data, std::size_t count) {
  constexpr Encoding kEncodings[] = {Encoding::kInt16, Encoding::kFloat, Encoding::kALaw,
                                     Encoding::kMuLaw};
  constexpr std::size_t kSizes[] = {2, 4, 1, 1};
  const auto refuse = [](const std::string& why) { return Error(Error::Kind::kArgument, why); };
  if (encoding < 0 || encoding >= std::ssize(kEncodings))
    throw refuse("there is no encoding " + std::to_string(encoding));
  if (count > 0 && !data) throw refuse("the samples are null");
  if (std::uintptr_t(data) % kSizes[encoding])
    throw refuse("the samples are not aligned for their type");
  if (count > PTRDIFF_MAX / kSizes[encoding])
    throw refuse("the count of samples is negative or absurd");
  return {kEncodings[encoding], data, count};
}

template <class Kind>
std::unique_ptr<Kind> create(const voxgauge_model* handle, const voxgauge_options* given,
                             int parties = 1, const int* rates_hz = nullptr) {
  const auto& model = checked(handle).model;
  voxgauge_options options{};
  sized(given, kLeastOptions, "the options struct", "VOXGAUGE_OPTIONS");
  std::memcpy(&options, given, std::min(given->size, sizeof options));
  if (options.scale < 0 || options.scale > VOXGAUGE_FULLBAND) {
    throw Error(Error::Kind::kArgument, "there is no scale " + std::to_string(options.scale));
  }
  const Scale scale = options.scale ? Scale(options.scale - 1) : model->scales().front();
  Call::check_parties(parties);
  std::vector<int> rates(parties, options.rate_hz);
  if (rates_hz) rates.assign(rates_hz, rates_hz + parties);
  return std::unique_ptr<Kind>(new Kind{{.tag = Kind::kTag,
                                         .options = options,
                                         .scale = scale,
                                         .call = Call(model, rates, {scale, options.srmr != 0}),
                                         .rates_hz = rates}});
}

template <class Kind>
voxgauge_error destroy(Kind* handle) {
  if (!handle) return VOXGAUGE_OK;
  return guarded([&] {
    Use{handle};  // Throws if a function is under way.
    delete handle;
  });
}

}  // namespace
}  // namespace voxgauge::api

using namespace voxgauge::api;

voxgauge_error voxgauge_score(const voxgauge_model* model, const voxgauge_options* options,
                              int encoding, const void* samples, size_t count,
                              voxgauge_result* result) {
  return guarded([&] {
    voxgauge_result& out = checked_result(result);
    const auto stream = create<voxgauge_stream>(model, options);
    Use use(stream.get());
    use.push(0, checked_samples(encoding, samples, count));
    use.finish();
    use.result(0, out);
  });
}

voxgauge_error voxgauge_prepare_thread() { return guarded(voxgauge::scratch::prepare); }

voxgauge_error voxgauge_stream_create(const voxgauge_model* model, const voxgauge_options* options,
                                      voxgauge_stream** stream) {
  return guarded([&] {
    not_null(stream, "the place for the stream") = nullptr;
    *stream = create<voxgauge_stream>(model, options).release();
  });
}

voxgauge_error voxgauge_stream_push(voxgauge_stream* stream, int encoding, const void* samples,
                                    size_t count) {
  return guarded([&] { Use(stream).push(0, checked_samples(encoding, samples, count)); });
}

voxgauge_error voxgauge_stream_gap(voxgauge_stream* stream, double seconds, int lost) {
  return guarded([&] { Use(stream).gap(0, seconds, lost); });
}

voxgauge_error voxgauge_stream_current(voxgauge_stream* stream, voxgauge_result* result) {
  return guarded([&] { Use(stream).current(0, checked_result(result)); });
}

voxgauge_error voxgauge_stream_result(voxgauge_stream* stream, voxgauge_result* result) {
  return guarded([&] { Use(stream).result(0, checked_result(result)); });
}

voxgauge_error voxgauge_stream_finish(voxgauge_stream* stream, voxgauge_result* result) {
  return guarded([&] {
    Use use(stream);
    voxgauge_result& out = checked_result(result);
    use.finish();
    use.result(0, out);
  });
}

voxgauge_error voxgauge_stream_destroy(voxgauge_stream* stream) { return destroy(stream); }

voxgauge_error voxgauge_call_create(const voxgauge_model* model, const voxgauge_options* options,
                                    int parties, const int* rates_hz, voxgauge_call** call) {
  return guarded([&] {
    not_null(call, "the place for the call") = nullptr;
    *call = create<voxgauge_call>(model, options, parties, rates_hz).release();
  });
}

voxgauge_error voxgauge_call_push(voxgauge_call* call, int party, int encoding, const void* samples,
                                  size_t count) {
  return guarded([&] { Use(call).push(party, checked_samples(encoding, samples, count)); });
}

voxgauge_error voxgauge_call_gap(voxgauge_call* call, int party, double seconds, int lost) {
  return guarded([&] { Use(call).gap(party, seconds, lost); });
}

voxgauge_error voxgauge_call_current(voxgauge_call* call, int party, voxgauge_result* result) {
  return guarded([&] { Use(call).current(party, checked_result(result)); });
}

voxgauge_error voxgauge_call_result(voxgauge_call* call, int party, voxgauge_result* result) {
  return guarded([&] { Use(call).result(party, checked_result(result)); });
}

voxgauge_error voxgauge_call_turns(voxgauge_call* call, voxgauge_turns* turns) {
  return guarded(
      [&] { Use(call).turns(sized(turns, kLeastTurns, "the turns struct", "VOXGAUGE_TURNS")); });
}

voxgauge_error voxgauge_call_finish(voxgauge_call* call) {
  return guarded([&] { Use(call).finish(); });
}

voxgauge_error voxgauge_call_destroy(voxgauge_call* call) { return destroy(call); }
