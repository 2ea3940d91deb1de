#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "api/guard.h"
#include "base/embed.h"
#include "base/scratch.h"
#include "scoring/methods.h"

VOXGAUGE_EMBED(neural, VOXGAUGE_ID_neural)
VOXGAUGE_EMBED(p563, VOXGAUGE_ID_p563)
VOXGAUGE_EMBED(anique, VOXGAUGE_ID_anique)
VOXGAUGE_EMBED(augmented, VOXGAUGE_ID_augmented)
VOXGAUGE_EMBED(hmm, VOXGAUGE_ID_hmm)

namespace voxgauge::api {
namespace {

std::span<const std::byte> built_in(const std::string& method) {
  if (method == "neural") return ::neural();
  if (method == "p563") return ::p563();
  if (method == "anique") return ::anique();
  if (method == "augmented") return ::augmented();
  if (method == "hmm") return ::hmm();
  throw Error(
      Error::Kind::kArgument,
      "the method is '" + method + "'; the choices are: neural, p563, anique, augmented, hmm");
}

std::vector<std::byte> read_file(const std::string& path) {
  const auto fail = [&](const std::string& cause) {
    return Error(Error::Kind::kModel, path + ": " + cause);
  };
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw fail(error.message());
  if (size > kMaxModelBytes)
    throw fail("a model file is at most " + std::to_string(kMaxModelBytes >> 20) + " MB");
  std::vector<std::byte> bytes(size);
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (!file) throw fail(std::generic_category().message(errno));
  if (size > 0) bytes.resize(std::fread(bytes.data(), 1, size, file));
  std::fclose(file);
  return bytes;
}

// The stages build their tables when first used. Assessment a few bursts of buzz takes every one of
// them past that, so that no push has to.
void rehearse(const Model& model) {
  if (model.trunk()) return;
  const int rate_hz = model.rate_hz();
  std::vector<float> buzz(rate_hz / 2);
  for (int n = 0; n < std::ssize(buzz); ++n) {
    const bool on = n / (rate_hz / 6) == 1;
    buzz[n] = on * (3.f * (n % 64) / 64 - 1.5f);
  }
  model.rate(Speech{{buzz, rate_hz}, {1, 1}}, model.scales().front());
}

template <class Read>
voxgauge_error create(voxgauge_model** out, Read read) {
  return guarded([&] {
    not_null(out, "the place for the model") = nullptr;
    const auto bytes = read();
    const auto model = load_model(bytes);
    rehearse(*model);
    *out = new voxgauge_model{.model = model};
  });
}

}  // namespace
}  // namespace voxgauge::api

using namespace voxgauge::api;

voxgauge_error voxgauge_model_builtin(const char* method, voxgauge_model** model) {
  return create(model, [&] { return built_in(method ? method : "neural"); });
}

voxgauge_error voxgauge_model_from_file(const char* path, voxgauge_model** model) {
  return create(model, [&] { return read_file(&not_null(path, "the path")); });
}

voxgauge_error voxgauge_model_from_memory(const void* bytes, size_t size, voxgauge_model** model) {
  return create(model, [&] {
    return std::span(&not_null(static_cast<const std::byte*>(bytes), "the model's memory"), size);
  });
}

const char* voxgauge_model_id(const voxgauge_model* model) {
  return is_handle(model) ? model->model->id().c_str() : nullptr;
}

voxgauge_error voxgauge_model_destroy(voxgauge_model* model) {
  return model ? guarded([&] { delete &checked(model); }) : VOXGAUGE_OK;
}
