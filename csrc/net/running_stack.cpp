#include "net/running_stack.h"

#include "simd/dispatch.h"

namespace voxgauge::net {
namespace {

using Input = RunningStack::Input;

constexpr int kSmoothingRows = 2;
// Far above any useful network; it bounds the memory that a model file can ask of each stream.
constexpr std::ptrdiff_t kMaxHistory = 1 << 18;

// With the columns of its border.
simd::Fixed* whole_row(const Input& map, int t) {
  return map.storage() + (map.border().rows + t) * map.stride();
}

// Fills the top border from the history, and the history from the last rows.
void exchange(const Input& map, simd::Fixed* history, bool is_first) {
  const int rows = map.border().rows;
  const std::ptrdiff_t size = rows * map.stride();
  for (int t = 0; is_first && t < rows; ++t) {
    std::copy_n(whole_row(map, 0), map.stride(), history + t * map.stride());
  }
  std::copy_n(history, size, map.storage());
  std::copy_n(whole_row(map, map.rows() - rows), size, history);
}

Input smoothed(const Input& map, Border border) {
  Input result(map.rows(), map.shape(), border);
  simd::kernels().smooth(map.storage(), map.stride(), (border.rows + map.rows()) * map.stride(),
                         result.storage());
  return result;
}

}  // namespace

RunningStack::RunningStack(const ModelFile& file, const std::string& name, Shape input)
    : layers_(read_layers(file, name, input, Precision::kFixed, Reach::kCausal)) {
  std::ptrdiff_t size = 0;
  for (const Layer& layer : layers_) {
    const Border border = border_of(layer);
    size += std::ptrdiff_t{border.rows} * (input.columns + 2 * border.columns) * input.channels;
    input = layer.output_shape();
  }
  require(size <= kMaxHistory, "needs too long a history in '" + name + "'");
}

Border RunningStack::border_of(const Layer& layer) {
  return {layer.padding().rows + layer.smooths() * kSmoothingRows, layer.padding().columns};
}

FeatureMap<> RunningStack::operator()(Input map, History& history, Border border) const {
  const bool is_first = history.empty();
  std::size_t place = 0;
  for (std::size_t i = 0;; ++i) {
    const Layer& layer = layers_[i];
    const std::size_t size = map.border().rows * map.stride();
    if (is_first) history.resize(place + size);
    exchange(map, history.data() + place, is_first);
    place += size;
    if (layer.smooths()) map = smoothed(map, layer.padding());
    if (i + 1 == layers_.size()) return layer.apply<float>(map, border);
    map = layer.apply<simd::Fixed>(map, border_of(layers_[i + 1]));
  }
}

}  // namespace voxgauge::net
