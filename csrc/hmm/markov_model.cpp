#include "hmm/markov_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd/dispatch.h"

namespace voxgauge::hmm {
namespace {

constexpr int kMaxComponents = 256;
constexpr float kNever = -1e30f;
// No transition is quite impossible, so that no path that the passes round away can matter.
constexpr float kLeastProbability = 1e-12f;
constexpr std::ptrdiff_t kBatch = 48;  // Frames whose scores stay in cache together.

// Replaces log weights with shares that sum to one.
void softmax(std::span<float> rows, int width) {
  const simd::Kernels& kernels = simd::kernels();
  for (std::size_t i = 0; i < rows.size(); i += width) {
    kernels.rescale(&rows[i], width, rows[i + kernels.argmax(&rows[i], width)], 1, &rows[i]);
  }
  kernels.exponential(rows.data(), rows.size());
  for (std::size_t i = 0; i < rows.size(); i += width) {
    kernels.rescale(&rows[i], width, 0, 1 / kernels.moments(&rows[i], width).sum, &rows[i]);
  }
}

// The transpose of `left`, [count][columns], times `right`, [count][width]; then a last row that
// holds the sums of `right`.
AlignedVector cross_product(const float* left, int columns, const float* right, int width,
                            int count) {
  std::vector<float> transposed(std::size_t(columns + 1) * count, 1.f);
  for (int t = 0; t < count; ++t) {
    for (int i = 0; i < columns; ++i)
      transposed[std::size_t(i) * count + t] = left[std::size_t(t) * columns + i];
  }
  AlignedVector product(std::size_t(columns + 1) * width);
  dsp::Matrix({right, std::size_t(count) * width}, std::vector<float>(width))
      .apply(transposed.data(), columns + 1, count, product.data());
  return product;
}

}  // namespace

int term_count(int dimensions, bool full) {
  return dimensions + (full ? dimensions * (dimensions + 1) / 2 : dimensions);
}

Scratch<float> terms_of(std::span<const float> frames, int dimensions, bool full) {
  Scratch<float> terms(frames.size() / dimensions * term_count(dimensions, full));
  float* out = terms.data();
  for (std::size_t first = 0; first < frames.size(); first += dimensions) {
    const float* x = &frames[first];
    out = std::copy_n(x, dimensions, out);
    if (full) {
      for (int i = 0; i < dimensions; ++i)
        out = std::transform(x + i, x + dimensions, out, [&](float v) { return v * x[i]; });
    } else {
      out = std::transform(x, x + dimensions, out, [](float v) { return v * v; });
    }
  }
  return terms;
}

MarkovModel::MarkovModel(const Tensor& starts, const Tensor& transitions, const Tensor& emissions) {
  require(emissions.shape.size() == 3, "has a Markov model of the wrong shape");
  const int terms = emissions.shape[0] - 1;
  components_ = emissions.shape[1], states_ = emissions.shape[2];
  require(terms > 0 && components_ > 0 && components_ <= kMaxComponents && states_ > 0 &&
              states_ <= simd::MarkovPass::kMaxStates && starts.shape == std::vector{states_} &&
              transitions.shape == std::vector{states_, states_},
          "has a Markov model of the wrong shape");
  width_ = (states_ + simd::kMaxLanes - 1) / simd::kMaxLanes * simd::kMaxLanes;

  log_starts_.assign(width_, kNever);
  forward_.assign(width_ * width_, kLeastProbability);
  backward_ = forward_;
  for (int from = 0; from < states_; ++from) {
    log_starts_[from] = std::log(std::max(starts.values[from], kLeastProbability));
    for (int to = 0; to < states_; ++to) {
      forward_[from * width_ + to] = backward_[to * width_ + from] =
          std::max(transitions.values[from * states_ + to], kLeastProbability);
    }
  }
  const std::size_t columns = components_ * width_;
  std::vector<float> weights(terms * columns, 0.f);
  weights.resize(weights.size() + columns, kNever);
  for (std::size_t row = 0; row < std::size_t(terms + 1) * components_; ++row) {
    std::copy_n(&emissions.values[row * states_], states_, &weights[row * width_]);
  }
  scorer_ = {std::span(weights).first(terms * columns), std::span(weights).last(columns)};
}

// Writes each state's log density for each frame. The components' scores for frame t go to
// scores + t * keep; if `keep` is zero, `scores` is only room for one batch.
void MarkovModel::emit(std::span<const float> values, float* scores, std::ptrdiff_t keep,
                       float* emissions) const {
  const std::ptrdiff_t frames = values.size() / terms();
  for (std::ptrdiff_t t = 0; t < frames; t += kBatch) {
    const int count = std::min(kBatch, frames - t);
    scorer_.apply(&values[t * terms()], count, terms(), scores + t * keep);
    simd::kernels().mix(scores + t * keep, count, components_, width_, emissions + t * width_);
  }
}

double MarkovModel::log_likelihood(std::span<const float> values) const {
  const std::ptrdiff_t frames = values.size() / terms();
  const auto scores = room_for(kBatch * scorer_.stride()), emissions = room_for(frames * width_);
  emit(values, scores.get(), 0, emissions.get());
  return simd::kernels().propagate(
      {log_starts_.data(), forward_.data(), emissions.get(), nullptr, frames, width_, width_});
}

void MarkovModel::accumulate(std::span<const float> values, Statistics& statistics) const {
  const std::ptrdiff_t frames = values.size() / terms(), columns = scorer_.stride(),
                       size = frames * width_;
  statistics.starts.resize(states_);
  statistics.transitions.resize(states_ * states_);
  statistics.moments.resize(std::size_t(terms() + 1) * components_ * states_);
  if (frames == 0) return;
  const simd::Kernels& kernels = simd::kernels();
  const auto room = room_for(frames * columns);
  float* scores = room.get();
  AlignedVector emissions(size), alpha(size), beta(size), gamma(size);
  emit(values, scores, columns, emissions.data());
  statistics.log_likelihood +=
      kernels.propagate({log_starts_.data(), forward_.data(), emissions.data(), alpha.data(),
                         frames, width_, width_});
  const AlignedVector certain(width_, 0.f);
  kernels.propagate({certain.data(), backward_.data(), &emissions[size - width_],
                     &beta[size - width_], frames, -width_, width_});

  // From here on, `alpha` and `beta` both include their frame's emission.
  for (std::ptrdiff_t i = 0; i < size; ++i) {
    alpha[i] += emissions[i];
    gamma[i] = alpha[i] + beta[i];
    beta[i] += emissions[i];
  }
  for (AlignedVector* weights : {&alpha, &beta, &gamma}) softmax(*weights, width_);
  for (int s = 0; s < states_; ++s) statistics.starts[s] += gamma[s];

  if (frames > 1) {
    AlignedVector predicted(size);
    dsp::Matrix(forward_, certain).apply(alpha.data(), frames - 1, width_, predicted.data());
    for (std::ptrdiff_t i = 0; i + width_ < size; i += width_) {
      float* next = &beta[i + width_];
      kernels.rescale(next, width_, 0,
                      1 / std::inner_product(next, next + width_, &predicted[i], 0.f), next);
    }
    const AlignedVector pairs =
        cross_product(alpha.data(), width_, &beta[width_], width_, frames - 1);
    for (int from = 0; from < states_; ++from) {
      for (int to = 0; to < states_; ++to) {
        statistics.transitions[from * states_ + to] +=
            pairs[from * width_ + to] * forward_[from * width_ + to];
      }
    }
  }

  // Each component's share of each frame is its share of its state, times the state's of the frame.
  kernels.logarithm(gamma.data(), size);
  for (std::ptrdiff_t t = 0; t < frames; ++t) {
    const float *state = &emissions[t * width_], *share = &gamma[t * width_];
    for (float* row = scores + t * columns; row < scores + (t + 1) * columns; row += width_) {
      for (int s = 0; s < width_; ++s) row[s] = (row[s] - state[s]) + share[s];
    }
  }
  kernels.exponential(scores, frames * columns);
  const AlignedVector moments = cross_product(values.data(), terms(), scores, columns, frames);
  for (std::size_t row = 0; row < std::size_t(terms() + 1) * components_; ++row) {
    for (int s = 0; s < states_; ++s)
      statistics.moments[row * states_ + s] += moments[row * width_ + s];
  }
}

}  // namespace voxgauge::hmm
