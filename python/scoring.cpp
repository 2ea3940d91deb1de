#include <mutex>

#include "bindings.h"
#include "model/model_file.h"
#include "scoring/methods.h"
#include "scoring/stream.h"

namespace voxgauge::python {
namespace {

using namespace py::literals;

// Without the GIL, nothing else stops two Python threads from entering one stream.
struct LockedStream {
  LockedStream(std::shared_ptr<Model> model, int rate_hz, const std::string& scale)
      : stream(std::move(model), rate_hz, scale_named(scale)) {}

  Stream stream;
  std::mutex mutex;
};

// Reads the array in place, whatever its stride: a column of a stereo array is not copied.
template <class Sample>
std::vector<Score> push(LockedStream& self, const py::array_t<Sample, 0>& samples) {
  constexpr py::ssize_t kSize = sizeof(Sample);
  if (samples.ndim() != 1 || samples.strides(0) % kSize != 0) {
    throw py::value_error("expected an aligned array of one dimension");
  }
  return without_gil(
      [&, x = samples.data(), n = samples.size(), step = samples.strides(0) / kSize] {
        const std::lock_guard lock(self.mutex);
        std::vector<Score> windows;
        self.stream.push(x, n, step, windows);
        return windows;
      });
}

std::pair<std::vector<Score>, Score> finish(LockedStream& self) {
  const std::lock_guard lock(self.mutex);
  std::vector<Score> windows;
  const Score whole = self.stream.finish(windows);
  return {std::move(windows), whole};
}

py::dict read_entries(const py::bytes& data) {
  const ModelFile file(view(data));
  py::dict entries = py::cast(file.texts());
  for (const auto& [name, tensor] : file.tensors())
    entries[name.c_str()] = Array<float>(tensor.shape, tensor.values.data());
  return entries;
}

const char* status_name(const Score& score) {
  constexpr const char* kNames[] = {"ok", "too_short", "not_speech", "no_speech"};
  return kNames[int(score.status)];
}

}  // namespace

void bind_scoring(py::module_& module) {
  module.attr("MAX_MAGNITUDE") = kMaxMagnitude;

  module.def("read_entries", read_entries, "data"_a);

  py::class_<Model, std::shared_ptr<Model>>(module, "Model")
      .def(py::init([](const py::bytes& data) { return load_model(view(data)); }), "data"_a)
      .def_property_readonly("id", &Model::id)
      .def_property_readonly("method", &Model::method)
      .def_property_readonly("scales",
                             [](const Model& model) {
                               std::vector<std::string> names;
                               for (const Scale scale : model.scales())
                                 names.push_back(name_of(scale));
                               return names;
                             })
      .def_property_readonly("parameter_names", &Model::parameter_names)
      .def_property_readonly("class_names", &Model::class_names)
      .def("flags", &Model::flags, "duration_s"_a, "level"_a);

  py::class_<Score>(module, "Score")
      .def_property_readonly("start_s", &Score::start_s)
      .def_property_readonly("end_s", &Score::end_s)
      .def_property_readonly("status", status_name)
      .def_property_readonly("speech_s", [](const Score& s) { return s.rating.speech_s; })
      .def_property_readonly("mos", [](const Score& s) { return s.estimate.mos; })
      .def_property_readonly("mos_low", [](const Score& s) { return s.estimate.low; })
      .def_property_readonly("mos_high", [](const Score& s) { return s.estimate.high; })
      .def_property_readonly("parameters",
                             [](const Score& s) {
                               return Array<float>(s.rating.parameters.size(),
                                                   s.rating.parameters.data());
                             })
      .def_property_readonly("classes", [](const Score& s) { return s.rating.classes; })
      .def_readonly("level", &Score::level);

  py::class_<LockedStream>(module, "Stream")
      .def(py::init<std::shared_ptr<Model>, int, const std::string&>(), "model"_a.none(false),
           "rate_hz"_a, "scale"_a)
      .def("push", push<float>, "samples"_a.noconvert())
      .def("push", push<std::int16_t>, "samples"_a.noconvert())
      .def("push", push<double>, "samples"_a.noconvert())
      .def("push", push<std::int32_t>, "samples"_a.noconvert())
      .def("finish", finish, py::call_guard<py::gil_scoped_release>());
}

}  // namespace voxgauge::python
