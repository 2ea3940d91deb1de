#include "api/guard.h"

#include <cstdio>
#include <new>

namespace voxgauge::api {
namespace {

// Not a string, since it must be writable when memory has run out.
thread_local char message[512];

voxgauge_error fail(voxgauge_error code, const char* text) {
  std::snprintf(message, sizeof message, "%s", text);
  return code;
}

}  // namespace

voxgauge_error code_of_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    constexpr voxgauge_error kCodes[] = {VOXGAUGE_ERROR_ARGUMENT, VOXGAUGE_ERROR_AUDIO,
                                         VOXGAUGE_ERROR_MODEL, VOXGAUGE_ERROR_STATE};
    return fail(kCodes[int(error.kind())], error.what());
  } catch (const std::bad_alloc&) {
    return fail(VOXGAUGE_ERROR_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(VOXGAUGE_ERROR_INTERNAL, error.what());
  } catch (...) {
    return fail(VOXGAUGE_ERROR_INTERNAL, "a callback threw an exception");
  }
}

}  // namespace voxgauge::api

const char* voxgauge_error_message() { return voxgauge::api::message; }

const char* voxgauge_version() { return VOXGAUGE_VERSION; }
