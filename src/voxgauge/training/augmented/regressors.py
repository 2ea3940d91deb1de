"""The thesis's regressors, fitted and put in the forms that the core evaluates."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import ARDRegression, RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPRegressor

from voxgauge.models.file import Entries
from voxgauge.training.trainer import Array

MOST_RELEVANCE_VECTORS = 500
VIEW_SIZE = 300
PENALTY = 3.0
UNIFORM_SPREAD = 12**-0.5


def fit_linear(x: Array, mos: Array) -> Entries:
    """Ridge regression, with the penalty chosen by leaving one out."""
    model = RidgeCV(np.logspace(-4, 3, 15)).fit(x, mos)
    return {"regressor.weights": model.coef_, "regressor.bias": model.intercept_}


def train_network(
    x: Array, mos: Array, units: int, seed: int, penalty: float = PENALTY
) -> MLPRegressor:
    """Takes centred features and ratings. The penalty is a fixed prior on the weights, so it
    matters less the more recordings there are."""
    network = MLPRegressor(
        hidden_layer_sizes=(units,),
        activation="logistic",
        solver="lbfgs",
        alpha=penalty,
        max_iter=250 if units <= 8 else 500,
        tol=1e-6,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return network.fit(x.astype(np.float32), mos.astype(np.float32))


def fit_network(x: Array, mos: Array, units: int, seed: int, penalty: float = PENALTY) -> Entries:
    # One spread for every pre-distortion, so that the penalty means the same with each.
    centre, gain = x.mean(axis=0), UNIFORM_SPREAD / np.sqrt(x.var(axis=0).mean() + 1e-12)
    network = train_network(gain * (x - centre), mos - mos.mean(), units, seed, penalty)
    (hidden, output), (hidden_bias, bias) = network.coefs_, network.intercepts_
    hidden = gain * hidden
    # The core's units are tanh, and sigmoid(z) = (1 + tanh(z / 2)) / 2.
    return {
        "regressor.hidden_weights": hidden / 2,
        "regressor.hidden_bias": (hidden_bias - centre @ hidden) / 2,
        "regressor.weights": output[:, 0] / 2,
        "regressor.bias": mos.mean() + bias[0] + output.sum() / 2,
    }


def _gamma(x: Array) -> float:
    """A kernel that is still 0.6 at the typical distance between two recordings."""
    return float(0.25 / (x.var(axis=0).sum() + 1e-12))


def fit_rvm(x: Array, mos: Array, seed: int) -> Entries:
    """Sparse Bayesian learning over Gaussian kernels centred on the recordings."""
    centres, gamma = np.random.default_rng(seed).permutation(x)[:MOST_RELEVANCE_VECTORS], _gamma(x)
    # The default hyperprior would hold every precision finite, and so prune nothing.
    model = ARDRegression(fit_intercept=False, lambda_2=1e-14, tol=1e-6).fit(
        rbf_kernel(x, centres, gamma), mos - mos.mean()
    )
    kept = model.lambda_ < model.threshold_lambda
    # With nothing relevant, one kernel of no weight leaves the mean.
    centres, weights, covariance = (
        (centres[kept], model.coef_[kept], model.sigma_)
        if kept.any()
        else (centres[:1], [0], [[0]])
    )
    return {
        "regressor.centres": centres,
        "regressor.gamma": gamma,
        "regressor.weights": weights,
        "regressor.bias": mos.mean(),
        "regressor.covariance": np.ravel(covariance),
    }


def _whitener(view: Array) -> Array:
    """Regularised, or two views of many landmarks would seem to share everything."""
    variances, directions = np.linalg.eigh(view.T @ view / len(view))
    return np.asarray(directions / np.sqrt(variances + variances.mean() + 1e-15))


def fit_xnv(x: Array, mos: Array, unrated: Array, seed: int) -> Entries:
    """Correlated Nystrom views (McWilliams, Balduzzi and Buhmann): two kernel views on separate
    landmarks, and a regression that distrusts whatever they do not share. Finding what they share
    needs no ratings, so unrated recordings help."""
    everything = np.random.default_rng(seed).permutation(np.concatenate([x, unrated]))
    size, gamma = min(VIEW_SIZE, len(everything) // 2), _gamma(everything)
    views = [
        Nystroem(gamma=gamma, n_components=size, random_state=0).fit(everything[i * size :][:size])
        for i in (0, 1)
    ]
    first, second = (view.transform(everything) for view in views)
    centre = first.mean(axis=0)
    first, second = first - centre, second - second.mean(axis=0)
    whitener = _whitener(first)
    rotation, correlations, _ = np.linalg.svd(
        (first @ whitener).T @ second @ _whitener(second) / len(first)
    )
    basis = whitener @ rotation

    z = (views[0].transform(x) - centre) @ basis
    offset = z.mean(axis=0)

    # Scaling each direction by its share of the canonical norm makes this a ridge regression.
    trust = np.sqrt(correlations / (1 - correlations + 1e-4))
    weights = trust * RidgeCV(np.logspace(-3, 6, 19)).fit(z * trust, mos).coef_
    return {
        "regressor.centres": views[0].components_,
        "regressor.gamma": gamma,
        "regressor.weights": views[0].normalization_.T @ basis @ weights,
        "regressor.bias": mos.mean() - (centre @ basis + offset) @ weights,
    }
