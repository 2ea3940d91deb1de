"""Random models, and their twins in hmmlearn. The benchmarks use these too."""

import numpy as np
from hmmlearn.hmm import GMMHMM

from voxgauge.training.hmm.markov import Hmm


def random_hmm(states, components, dimensions, full, seed=0, spread=1):
    rng = np.random.default_rng(seed)
    shape = (components, states, dimensions)
    factors = rng.normal(0, 0.5 / dimensions**0.5, (*shape, dimensions))
    return Hmm(
        rng.dirichlet(np.ones(states)),
        0.5 * np.eye(states) + 0.5 * rng.dirichlet(np.ones(states), states),
        rng.dirichlet(np.full(components, 9), states).T,
        rng.normal(0, spread, shape),
        factors @ factors.mT + 0.4 * np.eye(dimensions) if full else rng.uniform(0.4, 1.2, shape),
    )


def in_hmmlearn(model):
    components, states, dimensions = model.means.shape
    twin = GMMHMM(
        states,
        components,
        covariance_type="full" if model.full else "diag",
        init_params="",
        n_iter=1,
    )
    twin.n_features, twin.startprob_, twin.transmat_ = dimensions, model.starts, model.transitions
    twin.weights_, twin.means_, twin.covars_ = (
        x.swapaxes(0, 1) for x in (model.weights, model.means, model.covariances)
    )
    return twin
