// A hidden Markov model whose states emit Gaussian mixtures.
//
// A Gaussian's log density is linear in a frame's terms: its values, then their squares (diagonal
// covariance) or all their pairwise products (full). So every component's score for every frame is
// one matrix product, and the statistics for re-estimation are another.
#pragma once

#include <span>
#include <vector>

#include "base/scratch.h"
#include "dsp/matrix.h"
#include "model/model_file.h"

namespace voxgauge::hmm {

int term_count(int dimensions, bool full);

// [frame][term], from [frame][dimension]. Products are in the order of the upper triangle's rows.
Scratch<float> terms_of(std::span<const float> frames, int dimensions, bool full);

// Expected counts, summed over the sequences given to MarkovModel::accumulate.
struct Statistics {
  double log_likelihood = 0;
  std::vector<double> starts;       // [state]
  std::vector<double> transitions;  // [from][to]
  std::vector<double> moments;      // [term, and last a constant one][component][state]
};

class MarkovModel {
 public:
  // `emissions` is shaped as Statistics::moments: each component's weight for each term, and last
  // its constant, which includes the log of its share of the mixture.
  MarkovModel(const Tensor& starts, const Tensor& transitions, const Tensor& emissions);

  int states() const { return states_; }
  int components() const { return components_; }
  int terms() const { return scorer_.inputs(); }

  double log_likelihood(std::span<const float> terms) const;
  // The expectation step of Baum-Welch, for one sequence.
  void accumulate(std::span<const float> terms, Statistics& statistics) const;

 private:
  void emit(std::span<const float> terms, float* scores, std::ptrdiff_t keep,
            float* emissions) const;

  int states_, components_;
  int width_;  // States, rounded up to whole vectors with ones that never occur.
  AlignedVector log_starts_, forward_, backward_;  // The transitions, and their transpose.
  dsp::Matrix scorer_;
};

}  // namespace voxgauge::hmm
