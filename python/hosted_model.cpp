// A telephone-band method whose windows Python rates. Windowing, levelling, pooling, statuses and
// calibration stay the core's.
#include "base/error.h"
#include "bindings.h"
#include "dsp/voice_activity.h"
#include "model/calibrated_model.h"

namespace voxgauge::python {
namespace {

using namespace py::literals;

// `rate` takes the samples and a mark for each that is speech. It returns the MOS and the named
// parameters, or None if there is too little speech for the method.
class HostedModel : public Model {
 public:
  HostedModel(const ModelFile& file, std::vector<std::string> names, py::function rate)
      : Model(file),
        names_(std::move(names)),
        deviation_(file.number("deviation")),
        rate_(std::move(rate)) {
    require(deviation_ >= 0, "has a negative deviation");
  }
  ~HostedModel() override {
    const py::gil_scoped_acquire held;
    rate_ = {};
  }

  std::vector<std::string> parameter_names() const override { return names_; }

  Assessment rate(const Speech& audio, Scale) const override {
    const scratch::Scope on_the_heap(false);  // Python may keep what it gets from the core.
    const std::span<const float> window = audio.samples;
    const dsp::VoiceActivity activity(window);
    Assessment rating{activity.speech_s(), 0, deviation_};
    if (activity.active_frames == 0) return rating;

    const py::gil_scoped_acquire held;
    const Array<bool> speech = speech_marks(activity, window.size());
    // The samples are copied, so Python may keep them.
    const py::object answer = rate_(Array<float>(window.size(), window.data()), speech);
    if (answer.is_none()) return {};
    const auto [mos, parameters] = answer.cast<std::pair<double, std::vector<float>>>();
    if (parameters.size() != names_.size() || parameters.size() > rating.parameters.size())
      throw Error(Error::Kind::kArgument, "the parameters do not match their names");
    rating.mos = mos;
    std::ranges::copy(parameters, rating.parameters.begin());
    return rating;
  }

 private:
  std::vector<std::string> names_;
  double deviation_;
  py::function rate_;
};

std::shared_ptr<Model> hosted_model(const py::bytes& data, std::vector<std::string> names,
                                    py::function rate) {
  const ModelFile file(view(data));
  const auto model = std::make_shared<HostedModel>(file, std::move(names), std::move(rate));
  if (file.has_tensor("calibration.curve")) return std::make_shared<CalibratedModel>(file, model);
  return model;
}

}  // namespace

void bind_hosted_model(py::module_& module) {
  module.def("hosted_model", hosted_model, "data"_a, "parameter_names"_a, "rate"_a);
}

}  // namespace voxgauge::python
