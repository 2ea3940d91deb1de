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

Scratch<float> Perceptron::operator()(std::span<const float> rows) const {
  const std::size_t count = rows.size() / hidden_.inputs();
  const auto hidden = room_for(count * hidden_.stride()),
             output = room_for(count * output_.stride());
  hidden_.apply(rows.data(), count, hidden_.inputs(), hidden.get());
  simd::kernels().tanh(hidden.get(), count * hidden_.stride());
  output_.apply(hidden.get(), count, hidden_.stride(), output.get());
  Scratch<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = output[i * output_.stride()];
  return values;
}

}  // namespace voxgauge::net
