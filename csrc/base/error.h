// The one exception that the core throws. It never exits and never prints.
#pragma once

#include <stdexcept>
#include <string>

namespace voxgauge {

class Error : public std::runtime_error {
 public:
  enum class Kind { kArgument, kAudio, kModel, kState };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace voxgauge
