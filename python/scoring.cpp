#include <mutex>

#include "bindings.h"
#include "model/model_file.h"
#include "scoring/methods.h"
#include "scoring/stream.h"

namespace voxgauge::python {
namespace {

using namespace py::literals;

// Each window, with the events that came before it.
struct Windows final : Listener {
  std::vector<std::pair<Score, std::vector<Event>>> finished;
  std::vector<Event> events;

  void on_event(const Event& event) override { events.push_back(event); }
  void on_window(const Score& window) override {
    finished.emplace_back(window, std::exchange(events, {}));
  }
};

// Without the GIL, nothing else stops two Python threads from entering one stream.
struct LockedStream {
  LockedStream(std::shared_ptr<Model> model, int rate_hz, const std::string& scale, bool srmr)
      : stream(std::move(model), rate_hz, {scale_named(scale), srmr}) {}

  template <class Work>
  auto windows_of(Work work) {
    const py::gil_scoped_release released;
    const std::lock_guard lock(mutex);
    Windows windows;
    work(windows);
    return std::move(windows.finished);
  }

  Stream stream;
  std::mutex mutex;
};

// Reads the array in place, whatever its stride: a column of a stereo array is not copied.
template <class Sample, Encoding kEncoding>
auto push(LockedStream& self, const py::array_t<Sample, 0>& array) {
  constexpr py::ssize_t kSize = sizeof(Sample);
  if (array.ndim() != 1 || array.strides(0) % kSize != 0) {
    throw py::value_error("expected an aligned array of one dimension");
  }
  const Samples samples{kEncoding, array.data(), std::size_t(array.size()),
                        array.strides(0) / kSize};
  return self.windows_of([&](Windows& windows) { self.stream.push(samples, windows); });
}

auto finish(LockedStream& self) {
  auto last = self.windows_of([&](Windows& windows) { self.stream.finish(windows); });
  return std::pair(std::move(last), self.stream.result());
}

py::dict read_entries(const py::bytes& data) {
  const ModelFile file(view(data));
  py::dict entries = py::cast(file.texts());
  for (const auto& [name, tensor] : file.tensors())
    entries[name.c_str()] = Array<float>(tensor.shape, tensor.values.data());
  for (const auto& [name, blob] : file.blobs()) entries[name.c_str()] = py::bytes(blob);
  return entries;
}

py::list causes(const Score& score) {
  std::array<Cause, kCauseNames.size()> found;
  py::list list;
  for (const Cause& cause : std::span(found).first(score.causes(found)))
    list.append(py::make_tuple(kCauseNames[int(cause.kind)], cause.share, cause.cost));
  return list;
}

py::tuple measures(const Score& score) {
  const Measures& m = score.measures;
  const auto known = [](double value) {
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  };
  return py::make_tuple(known(m.level.dbov()), m.level.activity, known(m.noise_level_dbov()),
                        known(m.snr_db()), known(m.bandwidth_hz), known(m.clipped_share),
                        known(m.srmr));
}

}  // namespace

void bind_scoring(py::module_& module) {
  module.attr("MAX_MAGNITUDE") = kMaxMagnitude;
  module.attr("MAX_MODEL_BYTES") = kMaxModelBytes;
  module.def("is_one_way", is_one_way, "speech_s"_a, "other_speech_s"_a);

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

  py::class_<Event>(module, "Event")
      .def_property_readonly("kind", [](const Event& e) { return Event::kNames[e.kind]; })
      .def_readonly("start_ms", &Event::start_ms)
      .def_readonly("end_ms", &Event::end_ms);

  py::class_<Score>(module, "Score")
      .def_readonly("start_s", &Score::start_s)
      .def_readonly("end_s", &Score::end_s)
      .def_property_readonly("status", [](const Score& s) { return kStatusNames[int(s.status)]; })
      .def_property_readonly("speech_s", [](const Score& s) { return s.rating.speech_s; })
      .def_property_readonly("mos", [](const Score& s) { return s.estimate.mos; })
      .def_property_readonly(
          "interval", [](const Score& s) { return std::pair(s.estimate.low, s.estimate.high); })
      .def_property_readonly(
          "worst",
          [](const Score& s) { return std::tuple(s.worst.start_s, s.worst.end_s, s.worst.mos); })
      .def_property_readonly("parameters",
                             [](const Score& s) {
                               return Array<float>(s.rating.parameters.size(),
                                                   s.rating.parameters.data());
                             })
      .def_property_readonly("classes", [](const Score& s) { return s.rating.classes; })
      .def_property_readonly("level", [](const Score& s) { return s.measures.level; })
      .def_property_readonly("measures", measures)
      .def_property_readonly("causes", causes)
      .def_property_readonly("is_too_quiet", &Score::is_too_quiet)
      .def_property_readonly("is_too_loud", &Score::is_too_loud);

  const auto samples = "samples"_a.noconvert();
  py::class_<LockedStream>(module, "Stream")
      .def(py::init<std::shared_ptr<Model>, int, const std::string&, bool>(), "model"_a.none(false),
           "rate_hz"_a, "scale"_a, "srmr"_a)
      .def("push", push<float, Encoding::kFloat>, samples)
      .def("push", push<std::int16_t, Encoding::kInt16>, samples)
      .def("push", push<double, Encoding::kDouble>, samples)
      .def("push", push<std::int32_t, Encoding::kInt32>, samples)
      .def("push_alaw", push<std::uint8_t, Encoding::kALaw>, samples)
      .def("push_mulaw", push<std::uint8_t, Encoding::kMuLaw>, samples)
      .def("finish", finish);
}

}  // namespace voxgauge::python
