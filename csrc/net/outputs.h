// The names that a model file gives to a network's outputs.
#pragma once

#include "model/model_file.h"
#include "net/feature_map.h"

namespace voxgauge::net {

class Outputs {
 public:
  // `entry` is a text with a name for each channel of the last layer, from the first on.
  Outputs(const ModelFile& file, const std::string& entry, Shape shape)
      : names_(file.words(entry)) {
    require(shape.columns == 1 && std::ssize(names_) <= shape.channels,
            "names more '" + entry + "' than its network has");
  }

  bool has(const std::string& name) const { return std::ranges::count(names_, name) > 0; }
  int place(const std::string& name) const {
    require(has(name), "has no output named '" + name + "'");
    return std::ranges::find(names_, name) - names_.begin();
  }

 private:
  std::vector<std::string> names_;
};

}  // namespace voxgauge::net
