#include <mutex>
#include <variant>

#include "bindings.h"
#include "model/model_file.h"
#include "scoring/call.h"
#include "scoring/methods.h"

namespace voxgauge::python {
namespace {

using namespace py::literals;

// An event or a finding, as Python is told of it.
struct Notice {
  const char *name, *phase;
  double start_s, end_s;
  std::optional<std::string> text;  // Only a finding has one.
};

// What has happened since Python last asked, in order, each with its party.
class News final : public Listener {
 public:
  using Items = std::vector<std::pair<int, std::variant<Notice, std::unique_ptr<Score>>>>;

  Items take() { return std::exchange(items_, {}); }

 private:
  static constexpr std::array kPhases = {"began", "ended", "withdrawn"};

  void on_event(int party, const Event& e, voxgauge_phase phase) override {
    items_.emplace_back(
        party,
        Notice{kEvents[e.kind].name, kPhases[phase], e.start_ms / 1000.0, e.end_ms / 1000.0, {}});
  }
  void on_finding(int party, const Finding& f, voxgauge_phase phase) override {
    items_.emplace_back(party, Notice{kFindings[f.code].name, kPhases[phase], f.start_ms / 1000.0,
                                      f.end_ms / 1000.0, f.text(party).data()});
  }
  void on_window(int party, const Score& window) override {
    items_.emplace_back(party, std::make_unique<Score>(window));
  }

  Items items_;
};

// Without the GIL, nothing else stops two Python threads from entering one call.
struct LockedCall {
  LockedCall(std::shared_ptr<Model> model, const std::vector<int>& rates_hz,
             const std::string& scale, bool srmr, bool are_related)
      : call(std::move(model), rates_hz, {scale_named(scale), srmr}, are_related) {}

  template <class Work>
  auto locked(Work work) {
    const py::gil_scoped_release released;
    const std::lock_guard lock(mutex);
    return work();
  }
  News::Items take_news() {
    return locked([&] { return news.take(); });
  }

  Call call;
  News news;
  std::mutex mutex;
};

// Reads the array in place, whatever its stride: a column of a stereo array is not copied.
template <class Sample, Encoding kEncoding>
News::Items push(LockedCall& self, int party, const py::array_t<Sample, 0>& array) {
  constexpr py::ssize_t kSize = sizeof(Sample);
  constexpr std::size_t kSlice = 1 << 20;  // Between slices, Python can answer Ctrl-C.
  if (array.ndim() != 1 || array.strides(0) % kSize != 0) {
    throw py::value_error("expected an aligned array of one dimension");
  }
  const Samples all{kEncoding, array.data(), std::size_t(array.size()), array.strides(0) / kSize};
  // A refused push takes nothing, so floats are checked before the first slice is taken.
  if (all.count > kSlice) self.locked([&] { self.call.check(party, all); });
  for (std::size_t start = 0;; start += kSlice) {
    const Samples slice{kEncoding, array.data() + std::ptrdiff_t(start) * all.stride,
                        std::min(kSlice, all.count - start), all.stride};
    const bool is_last = start + kSlice >= all.count;
    auto items = self.locked([&] {
      self.call.push(party, slice, self.news);
      return is_last ? self.news.take() : News::Items();
    });
    if (is_last) return items;
    if (PyErr_CheckSignals()) throw py::error_already_set();
  }
}

py::dict read_entries(const py::bytes& data) {
  const ModelFile file(view(data));
  py::dict entries = py::cast(file.texts());
  for (const auto& [name, tensor] : file.tensors())
    entries[name.c_str()] = Array<float>(tensor.shape, tensor.values.data());
  for (const auto& [name, blob] : file.blobs()) entries[name.c_str()] = py::bytes(blob);
  return entries;
}

std::optional<double> known(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

py::list causes(const Score& score) {
  std::array<Cause, kCauses.size()> found;
  py::list list;
  for (const Cause& cause : std::span(found).first(score.causes(found)))
    list.append(py::make_tuple(kCauses[cause.kind].name, cause.share, cause.cost));
  return list;
}

// A dict with `value(entry)` under the name of each entry of a table in the catalogue.
template <class Table, class Value>
py::dict by_name(const Table& table, Value value) {
  py::dict values;
  for (const auto& entry : table) values[entry.name] = value(entry);
  return values;
}

void bind_catalogue(py::module_& module) {
  const auto label = [](const auto& entry) { return entry.label; };
  module.attr("EVENTS") = by_name(kEvents, label);
  module.attr("CAUSES") = by_name(kCauses, label);
  module.attr("FINDINGS") = by_name(kFindings, label);
  module.attr("MEASURES") = by_name(kMeasures, [](const MeasureEntry& e) {
    return py::dict("decimals"_a = e.decimals, "label"_a = e.label, "unit"_a = e.unit,
                    "factor"_a = e.factor, "shown_decimals"_a = e.shown_decimals);
  });
}

void bind_score(py::module_& module) {
  py::class_<Notice>(module, "Notice")
      .def_readonly("name", &Notice::name)
      .def_readonly("phase", &Notice::phase)
      .def_readonly("start_s", &Notice::start_s)
      .def_readonly("end_s", &Notice::end_s)
      .def_readonly("text", &Notice::text);

  py::class_<Score>(module, "Score")
      .def_readonly("start_s", &Score::start_s)
      .def_readonly("end_s", &Score::end_s)
      .def_readonly("disowned_until_s", &Score::disowned_until_s)
      .def_property_readonly("status", [](const Score& s) { return kStatusNames[int(s.status)]; })
      .def_property_readonly("speech_s", [](const Score& s) { return s.assessment.speech_s; })
      .def_property_readonly("mos", [](const Score& s) { return s.estimate.mos; })
      .def_property_readonly("sig", [](const Score& s) { return known(s.assessment.sig); })
      .def_property_readonly("bak", [](const Score& s) { return known(s.assessment.bak); })
      .def_property_readonly(
          "interval", [](const Score& s) { return std::pair(s.estimate.low, s.estimate.high); })
      .def_property_readonly(
          "worst",
          [](const Score& s) { return std::tuple(s.worst.start_s, s.worst.end_s, s.worst.mos); })
      .def_property_readonly("parameters",
                             [](const Score& s) {
                               return Array<float>(s.assessment.parameters.size(),
                                                   s.assessment.parameters.data());
                             })
      .def_property_readonly("classes", [](const Score& s) { return s.assessment.classes; })
      .def_property_readonly("measures",
                             [](const Score& s) {
                               return by_name(kMeasures, [&](const auto& entry) {
                                 return known(s.measures[entry.id]);
                               });
                             })
      .def_property_readonly("event_totals",
                             [](const Score& s) {
                               return by_name(kEvents, [&](const auto& entry) {
                                 return std::pair(s.events[entry.id].count,
                                                  s.events[entry.id].total_ms / 1000.0);
                               });
                             })
      .def_property_readonly("causes", causes)
      .def_property_readonly("cause", [](const Score& s) {
        const auto kind = s.main_cause();
        return kind ? kCauses[*kind].name : nullptr;
      });
}

void bind_call(py::module_& module) {
  const auto party = "party"_a, samples = "samples"_a.noconvert();
  py::class_<LockedCall>(module, "Call")
      .def(py::init<std::shared_ptr<Model>, const std::vector<int>&, const std::string&, bool,
                    bool>(),
           "model"_a.none(false), "rates_hz"_a, "scale"_a, "srmr"_a, "are_related"_a)
      .def("push", push<float, Encoding::kFloat>, party, samples)
      .def("push", push<std::int16_t, Encoding::kInt16>, party, samples)
      .def("push", push<double, Encoding::kDouble>, party, samples)
      .def("push", push<std::int32_t, Encoding::kInt32>, party, samples)
      .def("push_alaw", push<std::uint8_t, Encoding::kALaw>, party, samples)
      .def("push_mulaw", push<std::uint8_t, Encoding::kMuLaw>, party, samples)
      .def(
          "gap",
          [](LockedCall& self, int party, double seconds, bool lost) {
            self.locked([&] { self.call.gap(party, seconds, lost, self.news); });
            return self.take_news();
          },
          party, "seconds"_a, "lost"_a)
      .def("finish",
           [](LockedCall& self) {
             self.locked([&] { self.call.finish(self.news); });
             return self.take_news();
           })
      .def("take_news", &LockedCall::take_news)
      .def(
          "result",
          [](LockedCall& self, int party) {
            return self.locked([&] { return self.call.result(party); });
          },
          party)
      .def(
          "current",
          [](LockedCall& self, int party) {
            return self.locked([&] { return self.call.current(party, self.news); });
          },
          party)
      .def("turns", [](LockedCall& self) {
        const auto turns = self.locked([&] { return self.call.turns(); });
        return py::dict("talk_over_s"_a = known(turns.talk_over_s),
                        "silence_s"_a = known(turns.silence_s),
                        "response_s"_a = known(turns.response_s));
      });
}

}  // namespace

void bind_scoring(py::module_& module) {
  module.attr("VERSION") = VOXGAUGE_VERSION;
  module.attr("MAX_MAGNITUDE") = kMaxMagnitude;
  module.attr("MAX_MODEL_BYTES") = kMaxModelBytes;
  module.attr("MAX_PARTIES") = Call::kMostParties;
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
      .def_property_readonly("class_names", &Model::class_names);
  bind_catalogue(module);
  bind_score(module);
  bind_call(module);
}

}  // namespace voxgauge::python
