#include "bindings.h"
#include "rtp/capture/playback.h"
#include "rtp/capture/records.h"
#include "rtp/capture/survey.h"
#include "scoring/samples.h"

namespace voxgauge::python {
namespace {

using namespace rtp;

Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

py::bytes to_python(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

py::tuple to_python(const Endpoint& end) {
  return py::make_tuple(to_python(end.address), end.port);
}

StoredStream stream_of(const py::iterable& blocks) {
  return StoredStream([next = py::module_::import("builtins").attr("next").cast<py::object>(),
                       blocks = py::iter(blocks)] {
    const py::bytes block = next(blocks, py::bytes());
    const Bytes bytes = bytes_of(block);
    return Block(bytes.begin(), bytes.end());
  });
}

// The listener comes with each call and is not kept, since it owns the sorter.
class HostedSorter final : Traffic {
 public:
  Sorter& with(py::handle listener) {
    listener_ = listener;
    return sorter;
  }

  Sorter sorter{*this};

 private:
  void on_stream(std::int64_t id, const StreamKey& key, double first_s) override {
    listener_.attr("on_stream")(id, to_python(key.source), to_python(key.destination), key.ssrc,
                                first_s);
  }
  void on_block(std::int64_t id, Bytes block) override {
    listener_.attr("on_block")(id, to_python(block));
  }
  void on_sip(double time_s, const Contents& datagram) override {
    listener_.attr("on_sip")(time_s, to_python(datagram.source), to_python(datagram.bytes));
  }
  void on_part(double time_s, Bytes packet) override {
    listener_.attr("on_part")(time_s, to_python(packet));
  }
  void on_tick(double clock_s) override { listener_.attr("on_tick")(clock_s); }

  py::handle listener_;
};

// A decoder written in Python, whose methods return 16-bit samples as bytes.
class HostedDecoder final : public Decoder {
 public:
  HostedDecoder(py::object host, int rate_hz)
      : Decoder(rate_hz), host_(std::move(host)), decode_(host_.attr("decode")) {}

  Sound decode(Bytes payload) override { return sound_of(decode_(to_python(payload))); }
  bool is_pausing() override { return host_.attr("is_pausing").cast<bool>(); }
  Sound comfort_noise(std::size_t count) override {
    return sound_of(host_.attr("comfort_noise")(count));
  }
  Sound conceal(std::size_t count, Bytes next) override {
    return sound_of(host_.attr("conceal")(count, to_python(next)));
  }

 private:
  Sound sound_of(const py::bytes& samples) {
    const std::string_view bytes = samples;
    sound_.resize(bytes.size() / 2);
    return Samples{Encoding::kInt16, bytes.data(), sound_.size()}.read(0, sound_);
  }

  py::object host_, decode_;
  std::vector<float> sound_;
};

void bind_reading(py::module_& module) {
  py::class_<Layout>(module, "Layout")
      .def(py::init([](bool is_pcapng, bool is_big_endian, std::size_t record_header_bytes) {
        return Layout{is_pcapng, is_big_endian, record_header_bytes, {}};
      }))
      .def("add_interface", [](Layout& layout, int link_type, double tick_s, double offset_s) {
        layout.interfaces.push_back({link_type, tick_s, offset_s});
      });

  module.attr("MOST_RECORD_BYTES") = kMostRecordBytes;
  module.attr("BLOCK_BYTES") = Sorter::kBlockBytes;
  py::class_<HostedSorter>(module, "Sorter")
      .def(py::init())
      .def("read_records",
           [](HostedSorter& self, py::handle listener, std::string_view data, std::size_t start,
              const Layout& layout) {
             constexpr const char* kStops[] = {"needs_more", "description", "damage"};
             const Progress progress =
                 read_records(after(bytes_of(data), start), layout, self.with(listener));
             return std::pair(start + progress.bytes, kStops[int(progress.stop)]);
           })
      .def("push_at",
           [](HostedSorter& self, py::handle listener, double time_s, int link_type,
              std::string_view frame) {
             self.with(listener).push_at(time_s, link_type, bytes_of(frame));
           })
      .def("close", [](HostedSorter& self, py::handle listener,
                       std::int64_t id) { self.with(listener).close(id); })
      .def("last_seen_s",
           [](const HostedSorter& self, std::int64_t id) { return self.sorter.last_seen_s(id); })
      .def_property_readonly("frames",
                             [](const HostedSorter& self) { return self.sorter.frames(); })
      .def_property_readonly("unknown_link",
                             [](const HostedSorter& self) { return self.sorter.unknown_link(); });

  py::class_<PayloadSurvey>(module, "PayloadSurvey")
      .def_readonly("packets", &PayloadSurvey::packets)
      .def_readonly("cut_packets", &PayloadSurvey::cut_packets)
      .def_readonly("largest_bytes", &PayloadSurvey::largest_bytes)
      .def_readonly("first_s", &PayloadSurvey::first_s)
      .def_readonly("last_s", &PayloadSurvey::last_s)
      .def_readonly("ticks", &PayloadSurvey::ticks)
      .def_readonly("seconds", &PayloadSurvey::seconds)
      .def_readonly("stretches", &PayloadSurvey::stretches)
      .def_readonly("random_stretches", &PayloadSurvey::random_stretches)
      .def_property_readonly("examples", [](const PayloadSurvey& found) {
        py::list examples;
        for (const auto& [payload, ticks] : found.examples)
          examples.append(py::make_tuple(py::bytes(payload), ticks));
        return examples;
      });
  module.def("survey", [](const py::iterable& blocks) { return survey(stream_of(blocks)); });
}

void bind_playing(py::module_& module) {
  py::class_<Decoder>(module, "Decoder")
      .def_static(
          "pcm",
          [](const std::string& name, int rate_hz, int channels) -> std::unique_ptr<Decoder> {
            using Law = PcmDecoder::Law;
            dsp::check_rate(rate_hz);
            const std::map<std::string, Law> laws = {{"PCMA", Law::kALaw},
                                                     {"PCMU", Law::kMuLaw},
                                                     {"L16", Law::kLinear},
                                                     {"L16LE", Law::kLittleEndianLinear}};
            return std::make_unique<PcmDecoder>(laws.at(name), rate_hz, channels);
          })
      .def_static("hosted", [](py::object host, int rate_hz) -> std::unique_ptr<Decoder> {
        dsp::check_rate(rate_hz);
        return std::make_unique<HostedDecoder>(std::move(host), rate_hz);
      });

  py::class_<Format>(module, "Format")
      .def(py::init([](bool is_comfort_noise, int clock_hz, Decoder* decoder) {
             if (clock_hz < 1) throw py::value_error("a clock's rate must be positive");
             using Role = Format::Role;
             return Format{is_comfort_noise ? Role::kComfortNoise : Role::kAudio, clock_hz,
                           decoder};
           }),
           py::keep_alive<1, 4>());

  py::class_<Figures>(module, "Figures")
      .def_readonly("ssrc", &Figures::ssrc)
      .def_readonly("packets", &Figures::packets)
      .def_readonly("lost", &Figures::lost)
      .def_readonly("late", &Figures::late)
      .def_readonly("duplicated", &Figures::duplicated)
      .def_readonly("reordered", &Figures::reordered)
      .def_readonly("mean_jitter_ms", &Figures::mean_jitter_ms)
      .def_readonly("max_jitter_ms", &Figures::max_jitter_ms)
      .def_readonly("burst_ratio", &Figures::burst_ratio);

  module.attr("DEPTH_MS") = std::pair(Depth().least_ms, Depth().most_ms);
  module.attr("DEPTH_LIMIT_MS") = Depth::kLimitMs;
  py::class_<Playback>(module, "Playback")
      .def(py::init([](std::pair<double, double> depth_ms, int rate_hz, double start_s,
                       double end_s, bool may_be_held) {
        return std::make_unique<Playback>(Depth{depth_ms.first, depth_ms.second}, rate_hz,
                                          Playback::Call{start_s, end_s, may_be_held});
      }))
      .def(
          "add",
          [](Playback& self, const py::iterable& blocks, const std::map<int, Format>& formats) {
            self.add(stream_of(blocks), formats);
          },
          py::keep_alive<1, 3>())
      .def("next",
           [](Playback& self) -> py::object {
             std::optional<Piece> piece = self.next();
             if (!piece) return py::none();
             if (piece->gap_s > 0) return py::make_tuple(piece->gap_s, piece->is_lost);
             const py::ssize_t count = piece->sound.size();
             return adopt(std::move(piece->sound), {count});
           })
      .def("figures", &Playback::figures)
      .def("seconds", [](const Playback& self) {
        py::list rows;
        for (const auto& [index, second] : self.seconds()) {
          rows.append(py::make_tuple(double(index), second.packets, second.lost, second.late,
                                     second.jitter_ms));
        }
        return rows;
      });
}

}  // namespace

void bind_rtp(py::module_& module) {
  py::module_ rtp = module.def_submodule("rtp");
  bind_reading(rtp);
  bind_playing(rtp);
}

}  // namespace voxgauge::python
