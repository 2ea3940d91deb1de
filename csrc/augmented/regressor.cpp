#include "augmented/regressor.h"

#include <cmath>
#include <numeric>

#include "net/perceptron.h"

namespace voxgauge::augmented {
namespace {

double dot(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus{},
                            std::multiplies<double>{});
}

struct Linear {
  std::vector<float> weights;
  double bias;

  Linear(const ModelFile& file, int inputs)
      : weights(file.numbers("regressor.weights", inputs)), bias(file.number("regressor.bias")) {}
  Regression operator()(std::span<const float> x) const { return {bias + dot(weights, x)}; }
};

class KernelMachine {
 public:
  KernelMachine(const ModelFile& file, int inputs)
      : centres_(file.tensor("regressor.centres", 2)),
        gamma_(file.number("regressor.gamma")),
        linear_(file, centres_.shape[0]) {
    require(centres_.shape[1] == inputs && gamma_ > 0, "has kernels that do not fit the features");
    if (file.has_tensor("regressor.covariance")) {
      covariance_ =
          file.numbers("regressor.covariance", linear_.weights.size() * linear_.weights.size());
    }
  }

  Regression operator()(std::span<const float> x) const {
    Scratch<float> kernels(linear_.weights.size());
    for (std::size_t m = 0; m < kernels.size(); ++m) {
      const auto square = [](double a, double b) { return (a - b) * (a - b); };
      const float* centre = &centres_.values[m * x.size()];
      kernels[m] = std::exp(
          -gamma_ * std::transform_reduce(x.begin(), x.end(), centre, 0.0, std::plus{}, square));
    }
    Regression result = linear_(kernels);
    for (std::size_t m = 0; m < kernels.size() && !covariance_.empty(); ++m) {
      result.variance +=
          kernels[m] * dot(kernels, std::span(covariance_).subspan(m * kernels.size()));
    }
    return result;
  }

 private:
  Tensor centres_;
  double gamma_;
  Linear linear_;
  std::vector<float> covariance_;  // Of the weights, row after row.
};

}  // namespace

Regressor load_regressor(const ModelFile& file, int inputs) {
  const std::string& kind = file.text("regressor");
  if (kind == "linear") return Linear(file, inputs);
  if (kind == "rvm" || kind == "xnv") return KernelMachine(file, inputs);
  require(kind == "network", "has the regressor '" + kind + "', which needs a newer voxgauge");
  return [network = net::Perceptron(file, "regressor", inputs)](std::span<const float> x) {
    return Regression{network(x)[0]};
  };
}

}  // namespace voxgauge::augmented
