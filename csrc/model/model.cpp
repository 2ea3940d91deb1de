#include "model/model.h"

#include "anique/anique_model.h"
#include "base/error.h"
#include "model/model_file.h"
#include "net/neural_model.h"
#include "p563/p563_model.h"

namespace voxgauge {

std::shared_ptr<Model> load_model(std::span<const std::byte> bytes) {
  const ModelFile file(bytes);
  const std::string& method = file.text("method");
  try {
    if (method == "neural") return std::make_shared<net::NeuralModel>(file);
    if (method == "p563") return std::make_shared<p563::P563Model>(file);
    if (method == "anique") return std::make_shared<anique::AniqueModel>(file);
  } catch (const Error& error) {
    // A stage that refuses its settings was given them by the file.
    require(error.kind() != Error::Kind::kArgument, std::string("is invalid: ") + error.what());
    throw;
  }
  throw Error(Error::Kind::kModel,
              "the model file is for the method '" + method + "', which needs a newer voxgauge");
}

}  // namespace voxgauge
