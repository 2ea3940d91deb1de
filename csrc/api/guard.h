// The edge of the C library: exceptions become codes, and handles are checked.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>

#include "base/error.h"
#include "model/model.h"
#include "voxgauge.h"

struct voxgauge_model {
  static constexpr std::uint64_t kTag = 0x6c65646f6d786f76;
  static constexpr const char* kName = "model";

  std::uint64_t tag = kTag;
  std::shared_ptr<const voxgauge::Model> model;
};

namespace voxgauge::api {

// Of the exception in flight. It also sets the thread's message.
voxgauge_error code_of_exception() noexcept;

template <class Work>
voxgauge_error guarded(Work work) noexcept {
  try {
    work();
    return VOXGAUGE_OK;
  } catch (...) {
    return code_of_exception();
  }
}

template <class T>
T& not_null(T* pointer, const char* name) {
  if (!pointer) throw Error(Error::Kind::kArgument, std::string(name) + " is null");
  return *pointer;
}

// Every handle begins with its tag.
template <class Handle>
bool is_handle(const Handle* handle) {
  std::uint64_t tag = 0;
  if (handle) std::memcpy(&tag, static_cast<const void*>(handle), sizeof tag);
  return tag == Handle::kTag;
}

template <class Handle>
Handle& checked(Handle* handle) {
  if (is_handle(handle)) return *handle;
  const std::string name = Handle::kName;
  throw Error(Error::Kind::kArgument,
              "the " + name + (handle ? " is not a voxgauge_" + name : " is null"));
}

}  // namespace voxgauge::api
