#include "scoring/stream.h"

#include <atomic>

#include "api/guard.h"
#include "api/result.h"

struct voxgauge_stream {
  static constexpr std::uint64_t kTag = 0x6d61657274736f76;
  static constexpr const char* kName = "stream";

  std::uint64_t tag = kTag;
  std::atomic<bool> in_use = false;
  voxgauge_options options;
  voxgauge::Scale scale;
  voxgauge::Stream stream;
};

namespace voxgauge::api {
namespace {

// Sizes in the first release. A field added later is read or written only if `size` covers it.
constexpr std::size_t kLeastOptions = offsetof(voxgauge_options, user) + sizeof(void*);
constexpr std::size_t kLeastResult =
    offsetof(voxgauge_result, causes) + sizeof(voxgauge_result::causes);

template <class Struct>
Struct& sized(Struct* given, std::size_t least, const char* name, const char* macro) {
  constexpr std::size_t kMost = 4096;
  if (not_null(given, name).size >= least && given->size <= kMost) return *given;
  throw Error(Error::Kind::kArgument,
              std::string(name) + " has the wrong size; start it from " + macro);
}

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

std::unique_ptr<voxgauge_stream> create(const voxgauge_model* handle,
                                        const voxgauge_options* given) {
  const auto& model = checked(handle).model;
  const voxgauge_options& options =
      sized(given, kLeastOptions, "the options struct", "VOXGAUGE_OPTIONS");
  if (options.scale < 0 || options.scale > VOXGAUGE_FULLBAND) {
    throw Error(Error::Kind::kArgument, "there is no scale " + std::to_string(options.scale));
  }
  const Scale scale = options.scale ? Scale(options.scale - 1) : model->scales().front();
  return std::unique_ptr<voxgauge_stream>(
      new voxgauge_stream{.options = options,
                          .scale = scale,
                          .stream = Stream(model, options.rate_hz, {scale, options.srmr != 0})});
}

// Holds a stream for the length of a call, and passes what happens on to its callbacks.
class Use final : public Listener {
 public:
  explicit Use(voxgauge_stream* handle) : held_(checked(handle)) {
    if (held_.in_use.exchange(true, std::memory_order_acquire)) {
      throw Error(Error::Kind::kState,
                  "the stream is in use, by another thread or by the call that ran this callback");
    }
  }
  ~Use() { held_.in_use.store(false, std::memory_order_release); }

  void push(const Samples& samples) { held_.stream.push(samples, *this); }
  void finish() { held_.stream.finish(*this); }

  void report(voxgauge_result& out) const {
    const Score whole = held_.stream.result();
    voxgauge_result result = to_c(whole, held_.scale);
    if (whole.status == Status::kOk &&
        !held_.stream.model().flags(whole.end_s, whole.measures.level).empty()) {
      result.flags |= VOXGAUGE_OUTSIDE_RANGE;
    }
    result.size = std::min(out.size, sizeof result);
    std::memcpy(&out, &result, result.size);
  }

 private:
  void on_event(const Event& event) override {
    const voxgauge_event given = to_c(event);
    if (held_.options.on_event) held_.options.on_event(&given, held_.options.user);
  }
  void on_window(const Score& window) override {
    const voxgauge_result given = to_c(window, held_.scale);
    if (held_.options.on_window) held_.options.on_window(&given, held_.options.user);
  }

  voxgauge_stream& held_;
};

}  // namespace
}  // namespace voxgauge::api

using namespace voxgauge::api;

voxgauge_error voxgauge_score(const voxgauge_model* model, const voxgauge_options* options,
                              int encoding, const void* samples, size_t count,
                              voxgauge_result* result) {
  return guarded([&] {
    voxgauge_result& out = checked_result(result);
    const auto stream = create(model, options);
    Use use(stream.get());
    use.push(checked_samples(encoding, samples, count));
    use.finish();
    use.report(out);
  });
}

voxgauge_error voxgauge_stream_create(const voxgauge_model* model, const voxgauge_options* options,
                                      voxgauge_stream** stream) {
  return guarded([&] {
    not_null(stream, "the place for the stream") = nullptr;
    *stream = create(model, options).release();
  });
}

voxgauge_error voxgauge_prepare_thread() { return guarded(voxgauge::scratch::prepare); }

voxgauge_error voxgauge_stream_push(voxgauge_stream* stream, int encoding, const void* samples,
                                    size_t count) {
  return guarded([&] { Use(stream).push(checked_samples(encoding, samples, count)); });
}

voxgauge_error voxgauge_stream_result(voxgauge_stream* stream, voxgauge_result* result) {
  return guarded([&] { Use(stream).report(checked_result(result)); });
}

voxgauge_error voxgauge_stream_finish(voxgauge_stream* stream, voxgauge_result* result) {
  return guarded([&] {
    Use use(stream);
    voxgauge_result& out = checked_result(result);
    use.finish();
    use.report(out);
  });
}

voxgauge_error voxgauge_stream_destroy(voxgauge_stream* stream) {
  if (!stream) return VOXGAUGE_OK;
  return guarded([&] {
    Use{stream};  // Throws if a call is under way.
    delete stream;
  });
}
