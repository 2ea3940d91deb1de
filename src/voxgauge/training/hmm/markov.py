"""A Gaussian-mixture hidden Markov model and its estimation. The core does the expectation step."""

import functools
import math
import operator
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from voxgauge import _core
from voxgauge.training.trainer import Array

# Features are standardised, so this is a share of their variance.
VARIANCE_FLOOR = 1e-3
LEAST_COUNT = 1e-3  # A component with less of a frame than this keeps what it had.
LEAST_WEIGHT = 1e-12
CLUSTERED_FRAMES = 20_000


class Counts(NamedTuple):
    log_likelihood: float
    starts: Array
    transitions: Array
    moments: Array
    """Shape (terms + 1, components, states): sums of values, of their products, and of one."""

    def plus(self, other: "Counts") -> "Counts":
        return Counts._make(map(operator.add, self, other))


def linear_form(log_weights: Tensor, means: Tensor, covariances: Tensor) -> Tensor:
    """Log densities as weights on a frame's terms, in the core's layout."""
    size = means.shape[-1]
    if covariances.ndim == means.ndim:
        pull, log_determinant, quadratic = (
            means / covariances,
            covariances.log().sum(-1),
            -0.5 / covariances,
        )
    else:
        precision = torch.linalg.inv(covariances)
        pull, log_determinant = (precision @ means[..., None])[..., 0], covariances.logdet()
        rows, columns = torch.triu_indices(size, size)
        quadratic = precision[..., rows, columns] * torch.where(rows == columns, -0.5, -1)
    constant = log_weights - 0.5 * (
        (pull * means).sum(-1) + log_determinant + size * math.log(2 * math.pi)
    )
    return torch.cat([pull, quadratic, constant[..., None]], dim=-1).permute(2, 0, 1)


def _shares(counts: Array, axis: int) -> Array:
    counts = counts + LEAST_WEIGHT
    return np.asarray(counts / counts.sum(axis=axis, keepdims=True))


def _clusters(frames: Array, count: int, seed: int) -> tuple[Array, Array]:
    """Centres and memberships. With too few frames, centres repeat."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = KMeans(min(count, len(frames)), n_init=1, max_iter=20, random_state=seed).fit(
            frames
        )
    return np.resize(fitted.cluster_centers_, (count, frames.shape[1])), fitted.labels_


@dataclass(frozen=True)
class Hmm:
    starts: Array
    transitions: Array
    weights: Array
    """Shape (components, states)."""
    means: Array
    """Shape (components, states, dimensions)."""
    covariances: Array
    """Shaped as `means` if they are diagonal, and with one more axis if they are full."""

    @classmethod
    def from_clusters(
        cls, sequences: Sequence[Array], states: int, components: int, full: bool, seed: int
    ) -> "Hmm":
        """A fully connected start: k-means finds the states, and then the components of each."""
        rng = np.random.default_rng(seed)
        frames = np.concatenate([sequences[i] for i in rng.permutation(len(sequences))[:400]])
        frames = rng.permutation(frames)[:CLUSTERED_FRAMES].astype(float)
        _, labels = _clusters(frames, states, seed)
        members = [frames[labels == s] if np.any(labels == s) else frames for s in range(states)]
        means = np.stack([_clusters(m, components, seed)[0] for m in members], axis=1)
        variances = np.broadcast_to(
            np.maximum([m.var(axis=0) for m in members], VARIANCE_FLOOR), means.shape
        )
        covariances = variances[..., None] * np.eye(frames.shape[1]) if full else variances.copy()
        even = np.full(states, 1 / states)
        return cls(
            even,
            np.tile(even, (states, 1)),
            np.full((components, states), 1 / components),
            means,
            covariances,
        )

    @property
    def full(self) -> bool:
        return self.covariances.ndim > self.means.ndim

    def emissions(self) -> Array:
        return linear_form(
            *map(torch.tensor, (np.log(self.weights), self.means, self.covariances))
        ).numpy()

    def native(self) -> _core.MarkovModel:
        return _core.MarkovModel(self.starts, self.transitions, self.emissions())

    def expect(self, sequences: Sequence[Array], jobs: int = 1) -> Counts:
        # Parts of a fixed size are summed in order, so the result does not depend on `jobs`.
        parts = [sequences[i : i + 32] for i in range(0, len(sequences), 32)]
        with ThreadPoolExecutor(jobs) as pool:
            counts = (Counts(*part) for part in pool.map(self.native().expect, parts))
            return functools.reduce(Counts.plus, counts)

    def as_counts(self, frames: float) -> Counts:
        """This model as if each component had seen `frames` frames, on average."""
        if self.full:
            rows, columns = np.triu_indices(self.means.shape[-1])
            second = (
                self.covariances[..., rows, columns]
                + self.means[..., rows] * self.means[..., columns]
            )
        else:
            second = self.covariances + self.means**2
        moments = np.concatenate([self.means, second, np.ones((*self.weights.shape, 1))], axis=-1)
        per_state = frames * len(self.weights)
        return Counts(
            0,
            frames * self.starts,
            per_state * self.transitions,
            per_state * self.weights * moments.transpose(2, 0, 1),
        )

    def maximise(self, counts: Counts) -> "Hmm":
        """The most likely model whose variances, in every direction, are at least the floor."""
        size, occupancy = self.means.shape[-1], counts.moments[-1]
        averages = (counts.moments[:-1] / np.maximum(occupancy, LEAST_COUNT)).transpose(1, 2, 0)
        means, second = averages[..., :size], averages[..., size:]
        if self.full:
            rows, columns = np.triu_indices(size)
            products = np.empty(self.covariances.shape)
            products[..., rows, columns] = products[..., columns, rows] = second
            covariances = products - means[..., None] * means[..., None, :]
            values, vectors = np.linalg.eigh(covariances)
            covariances = (vectors * np.maximum(values, VARIANCE_FLOOR)[..., None, :]) @ vectors.mT
        else:
            covariances = np.maximum(second - means**2, VARIANCE_FLOOR)
        empty = occupancy < LEAST_COUNT
        means[empty], covariances[empty] = self.means[empty], self.covariances[empty]
        return Hmm(
            _shares(counts.starts, 0),
            _shares(counts.transitions, 1),
            _shares(occupancy, 0),
            means,
            covariances,
        )

    def refit(
        self, sequences: Sequence[Array], rounds: int, jobs: int = 1, prior: Counts | None = None
    ) -> "Hmm":
        """Baum-Welch. With a prior, it is adaptation toward the sequences."""
        model = self
        for _ in range(rounds):
            counts = model.expect(sequences, jobs)
            model = model.maximise(counts.plus(prior) if prior else counts)
        return model
