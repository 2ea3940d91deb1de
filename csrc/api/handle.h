// What a voxgauge_stream and a voxgauge_call are, and how the C functions take hold of one.
#pragma once

#include <atomic>
#include <map>

#include "api/guard.h"
#include "api/result.h"
#include "api/rtp.h"
#include "scoring/call.h"

namespace voxgauge::api {

struct Handle {
  std::uint64_t tag;
  std::atomic<bool> in_use = false;
  voxgauge_options options;
  Scale scale;
  Call call;
  std::vector<int> rates_hz;
  std::map<int, RtpParty> rtp_parties{};
};

}  // namespace voxgauge::api

struct voxgauge_stream : voxgauge::api::Handle {
  static constexpr std::uint64_t kTag = 0x6d61657274736f76;
  static constexpr const char* kName = "stream";
};

struct voxgauge_call : voxgauge::api::Handle {
  static constexpr std::uint64_t kTag = 0x6c6c616378786f76;
  static constexpr const char* kName = "call";
};

namespace voxgauge::api {

template <class Struct>
Struct& sized(Struct* given, std::size_t least, const char* name, const char* macro) {
  constexpr std::size_t kMost = 4096;
  if (not_null(given, name).size >= least && given->size <= kMost) return *given;
  throw Error(Error::Kind::kArgument,
              std::string(name) + " has the wrong size; start it from " + macro);
}

// Fills as much of the caller's struct as it has.
template <class Struct>
void give(Struct value, Struct& out) {
  value.size = std::min(out.size, sizeof value);
  std::memcpy(&out, &value, value.size);
}

// Holds a handle for the length of a function, and passes what happens on to its callbacks.
class Use final : public Listener {
 public:
  template <class Kind>
  explicit Use(Kind* handle) : held_(checked(handle)) {
    if (held_.in_use.exchange(true, std::memory_order_acquire)) {
      throw Error(Error::Kind::kState,
                  std::string("the ") + Kind::kName +
                      " is in use, by another thread or by the function that ran this callback");
    }
  }
  ~Use() { held_.in_use.store(false, std::memory_order_release); }

  void push(int party, const Samples& samples) { held_.call.push(party, samples, *this); }
  void gap(int party, double seconds, int lost) { held_.call.gap(party, seconds, lost, *this); }
  void finish() {
    for (auto& [party, rtp] : held_.rtp_parties) rtp.finish(*this);
    held_.call.finish(*this);
  }
  Handle& held() const { return held_; }

  void result(int party, voxgauge_result& out) const {
    give(to_c(party, held_.call.result(party), held_.scale), out);
  }
  void current(int party, voxgauge_result& out) {
    give(to_c(party, held_.call.current(party, *this), held_.scale), out);
  }
  void turns(voxgauge_turns& out) const {
    const auto turns = held_.call.turns();
    give({0, turns.talk_over_s, turns.silence_s, turns.response_s}, out);
  }

 private:
  template <class Struct>
  void run(void (*callback)(const Struct*, void*), const Struct& given) const {
    if (callback) callback(&given, held_.options.user);
  }
  void on_event(int party, const Event& event, voxgauge_phase phase) override {
    if (phase == VOXGAUGE_BEGAN) run(held_.options.on_event_start, to_c(party, event));
    if (phase == VOXGAUGE_ENDED) run(held_.options.on_event, to_c(party, event));
  }
  void on_finding(int party, const Finding& finding, voxgauge_phase phase) override {
    run(held_.options.on_finding, to_c(party, finding, phase, finding.text(party)));
  }
  void on_window(int party, const Score& window) override {
    run(held_.options.on_window, to_c(party, window, held_.scale));
  }

  Handle& held_;
};

}  // namespace voxgauge::api
