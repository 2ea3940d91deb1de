// Cuts audio into the windows that a telephone-band method would rate, and hands them to Python.
#include "bindings.h"
#include "dsp/voice_activity.h"
#include "scoring/call.h"

namespace voxgauge::python {
namespace {

using namespace py::literals;

class SpeechWindows final : Listener {
 public:
  explicit SpeechWindows(int rate_hz)
      : kept_(std::make_shared<Keeper>()),
        call_(kept_, {&rate_hz, 1}, {.scale = Scale::kNarrowband, .rates_ahead = false}) {}

  py::list push(const Array<float>& samples) {
    const std::span<const float> x = view(samples);
    without_gil([&] { call_.push(0, {Encoding::kFloat, x.data(), x.size()}, *this); });
    return take();
  }
  py::list finish() {
    without_gil([&] { call_.finish(*this); });
    return take();
  }

 private:
  // It stands where the method would, so the windows are exactly those of scoring.
  struct Keeper : Model {
    Keeper() : Model("", "", dsp::kTelephoneRateHz) {}
    Assessment rate(const Speech& speech, Scale) const override {
      windows.emplace_back(speech.samples.begin(), speech.samples.end());
      return {};
    }
    mutable std::vector<std::vector<float>> windows;
  };

  py::list take() {
    py::list windows;
    for (const std::vector<float>& window : std::exchange(kept_->windows, {})) {
      const dsp::VoiceActivity activity(window);
      if (activity.active_frames == 0) continue;
      windows.append(py::make_tuple(Array<float>(window.size(), window.data()),
                                    speech_marks(activity, window.size())));
    }
    return windows;
  }

  void on_event(int, const Event&, voxgauge_phase) override {}
  void on_finding(int, const Finding&, voxgauge_phase) override {}
  void on_window(int, const Score&) override {}

  std::shared_ptr<Keeper> kept_;
  Call call_;
};

}  // namespace

void bind_speech_windows(py::module_& module) {
  py::class_<SpeechWindows>(module, "SpeechWindows")
      .def(py::init<int>(), "rate_hz"_a)
      .def("push", &SpeechWindows::push, "samples"_a)
      .def("finish", &SpeechWindows::finish);
}

}  // namespace voxgauge::python
