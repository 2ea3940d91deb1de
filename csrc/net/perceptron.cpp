#include "net/perceptron.h"

#include "simd/dispatch.h"

namespace voxgauge::net {

Perceptron::Perceptron(const ModelFile& file, const std::string& name, int inputs) {
  constexpr int kMaxUnits = 4096;
  const Tensor& weights = file.tensor(name + ".hidden_weights", 2);
  const int units = weights.shape[1];
  require(weights.shape[0] == inputs && units <= kMaxUnits,
          "has the wrong shape for '" + name + "'");
  hidden_ = {weights.values, file.numbers(name + ".hidden_bias", units)};
  output_ = {file.numbers(name + ".weights", units), std::vector{file.number(name + ".bias")}};
}

std::vector<float> Perceptron::operator()(std::span<const float> rows) const {
  const std::size_t count = rows.size() / hidden_.inputs();
  thread_local AlignedVector hidden, output;
  hidden_.apply(rows.data(), count, hidden_.inputs(), room_for(hidden, count * hidden_.stride()));
  simd::kernels().tanh(hidden.data(), count * hidden_.stride());
  output_.apply(hidden.data(), count, hidden_.stride(), room_for(output, count * output_.stride()));
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = output[i * output_.stride()];
  return values;
}

}  // namespace voxgauge::net
