// libFuzzer's target for all that the core does with a capture: records, frames, RTP and playout.
// The first byte chooses the layout and the link, and the rest is the capture after its header.
#include <cmath>
#include <cstdlib>

#include "rtp/capture/playback.h"
#include "rtp/capture/records.h"
#include "rtp/capture/survey.h"

namespace {

using namespace voxgauge::rtp;

struct Streams final : Traffic {
  void on_stream(std::int64_t id, const StreamKey&, double first_s) override {
    start_s = blocks.empty() ? first_s : start_s;
    blocks[id];
  }
  void on_block(std::int64_t id, Bytes block) override {
    blocks[id].emplace_back(block.begin(), block.end());
  }
  // Copying lets the sanitizer see that the bytes lie within the input.
  void on_sip(double, const Contents& datagram) override { on_part(0, datagram.bytes); }
  void on_part(double, Bytes packet) override { copy.assign(packet.begin(), packet.end()); }
  void on_tick(double) override {}

  StoredStream stored(std::int64_t id) {
    return StoredStream([&all = blocks[id], next = std::size_t(0)]() mutable {
      return next < all.size() ? all[next++] : Block();
    });
  }

  std::map<std::int64_t, std::vector<Block>> blocks;
  Block copy;
  double start_s = 0;
};

void play(Streams& streams, int choice) {
  using Law = PcmDecoder::Law;
  PcmDecoder a_law(Law::kALaw, 8000), mu_law(Law::kMuLaw, 8000), linear(Law::kLinear, 16000, 2);
  const std::map<int, Format> formats = {{0, {Format::Role::kAudio, 8000, &mu_law}},
                                         {8, {Format::Role::kAudio, 8000, &a_law}},
                                         {9, {Format::Role::kAudio, 16000, &linear}},
                                         {12, {Format::Role::kAudio, 48000}},
                                         {13, {Format::Role::kComfortNoise}}};
  const Depth depth = choice & 64 ? Depth{0, 0} : Depth();
  Playback playback(depth, 8000, {streams.start_s, streams.start_s + 30, choice > 127});
  for (const auto& [id, blocks] : streams.blocks) {
    survey(streams.stored(id));
    playback.add(streams.stored(id), formats);
  }
  while (const std::optional<Piece> piece = playback.next()) {
    const auto is_sound = [](float sample) { return std::abs(sample) < 4; };
    if (!std::isfinite(piece->gap_s) || !std::ranges::all_of(piece->sound, is_sound)) std::abort();
  }
  const Figures figures = playback.figures();
  if (figures.lost < 0 || !std::isfinite(figures.mean_jitter_ms + figures.burst_ratio))
    std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr int kLinks[] = {1, 0, 101, 113, 276, 108, 228, 127};
  const int choice = read8({data, size}, 0);
  const Layout layout{
      bool(choice & 8), bool(choice & 16), 16, {{kLinks[choice & 7], 1e-6, 0}, {101, 1e-9, 1.7e9}}};
  Streams streams;
  Sorter sorter(streams);
  read_records(after({data, size}, 1), layout, sorter);
  for (const auto& [id, blocks] : streams.blocks) sorter.close(id);
  play(streams, choice);
  return 0;
}
