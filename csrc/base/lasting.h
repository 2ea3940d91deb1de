// For tables that are built on first use. A host may still be scoring while it exits, from atexit,
// from a global's destructor or on another thread, so such a table is never destroyed.
#pragma once

#include <utility>

namespace voxgauge {

// Use it as `static const auto& table = lasting(make_table());`.
template <class T>
const T& lasting(T value) {
  return *new T(std::move(value));
}

}  // namespace voxgauge
