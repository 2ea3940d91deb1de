// What every scoring method provides. A model is immutable, so threads and streams can share it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace voxgauge {

enum class Scale { kWideband, kNarrowband };

struct Rating {
  double speech_s = 0;  // Zero if the window holds no speech, and then the rest means nothing.
  double mos = 0;
  double deviation = 0;  // Standard deviation of a listening test's MOS around `mos`.
};

class Model {
 public:
  Model(std::string id, std::string method) : id_(std::move(id)), method_(std::move(method)) {}
  virtual ~Model() = default;

  const std::string& id() const { return id_; }
  const std::string& method() const { return method_; }

  virtual int rate_hz() const = 0;
  // Rates one window at rate_hz(), which has no DC offset and an active power of one.
  virtual Rating rate(std::span<const float> window, Scale scale) const = 0;

 private:
  std::string id_, method_;
};

// Builds the model that the bytes of a model file describe.
std::shared_ptr<Model> load_model(std::span<const std::byte> bytes);

}  // namespace voxgauge
