// Knows every method. A new one is registered in methods.cpp and nowhere else in the core.
#pragma once

#include "model/model.h"

namespace voxgauge {

inline constexpr std::size_t kMaxModelBytes = 256 << 20;

// Builds the model that the bytes of a model file describe.
std::shared_ptr<Model> load_model(std::span<const std::byte> bytes);

}  // namespace voxgauge
