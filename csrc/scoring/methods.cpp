#include "scoring/methods.h"

#include "anique/anique_model.h"
#include "augmented/augmented_model.h"
#include "base/error.h"
#include "hmm/hmm_model.h"
#include "model/calibrated_model.h"
#include "neural/step_model.h"
#include "neural/window_model.h"
#include "p563/p563_model.h"

namespace voxgauge {
namespace {

std::shared_ptr<Model> build(const ModelFile& file) {
  const std::string& method = file.text("method");
  if (method == "neural" && file.text("rates") == "windows")
    return std::make_shared<neural::WindowModel>(file);
  if (method == "neural") return std::make_shared<neural::StepModel>(file);
  if (method == "p563") return std::make_shared<p563::P563Model>(file);
  if (method == "anique") return std::make_shared<anique::AniqueModel>(file);
  if (method == "augmented") return std::make_shared<augmented::AugmentedModel>(file);
  if (method == "hmm") return std::make_shared<hmm::HmmModel>(file);
  require(method != "gan", "is for the method 'gan', which runs only from Python");
  require(method != "screen", "holds the speech screen, which gives no score");
  throw Error(Error::Kind::kModel,
              "the model file is for the method '" + method + "', which needs a newer voxgauge");
}

}  // namespace

std::shared_ptr<Model> load_model(std::span<const std::byte> bytes) {
  const ModelFile file(bytes);
  try {
    const auto model = build(file);
    return file.has_tensor("calibration.curve") ? std::make_shared<CalibratedModel>(file, model)
                                                : model;
  } catch (const Error& error) {
    // A stage that refuses its settings was given them by the file.
    require(error.kind() != Error::Kind::kArgument, std::string("is invalid: ") + error.what());
    throw;
  }
}

}  // namespace voxgauge
