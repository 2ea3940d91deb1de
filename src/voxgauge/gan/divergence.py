"""Measures how far a set of latents lies from the prior, N(0, I)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge.gan.spectrogram import BLOCK_HOP, SIDE

REFERENCE_BLOCKS = 120  # The size of the thesis's sets.
# Under this, the estimate is mostly chance. About 1.4 s of speech has so many.
LEAST_PAIRS = 21


@dataclass(frozen=True)
class Latents:
    values: NDArray[Any]
    """Shape (blocks, latents)."""
    starts: NDArray[np.intp]
    """Each block's first frame, rising by BLOCK_HOP or more. Blocks under SIDE apart overlap."""

    @classmethod
    def joined(cls, parts: Sequence["Latents"]) -> "Latents":
        offsets = np.cumsum([0, *(part.starts.max(initial=0) + SIDE for part in parts[:-1])])
        return cls(
            np.concatenate([part.values for part in parts]),
            np.concatenate([p.starts + offset for p, offset in zip(parts, offsets, strict=True)]),
        )


def norm(latents: Latents, *, covariance: bool = False) -> float | None:
    """Eq. 5.14, the Frobenius norm of the correlation or covariance matrix, as a set of
    REFERENCE_BLOCKS would have it. None if there are too few blocks to tell.

    Chance adds to the norm of a sample's matrix, and the more so the smaller the sample. But the
    variance of the product z_i . z_j of independent blocks is the true squared norm at any size.
    So that is measured, over the pairs that do not overlap, and a fixed set's chance is added.
    """
    count = len(latents.values)
    if count * (count - 1) // 2 < LEAST_PAIRS:
        return None
    z = latents.values - latents.values.mean(axis=0, dtype=np.float64)
    if covariance:
        z *= math.sqrt(count / (count - 1))
    else:  # A latent that never moves correlates with no other.
        z /= np.maximum(z.std(axis=0), 1e-10)
    variances = z.var(axis=0)

    # Sums over all ordered pairs, less those that overlap, so that time is linear in the blocks.
    pairs, total, squares = count**2, 0.0, np.square(z.T @ z).sum()
    for lag in range(min(SIDE // BLOCK_HOP, count)):
        later, earlier = slice(lag, None), slice(count - lag)
        overlap = latents.starts[later] - latents.starts[earlier] < SIDE
        products = np.einsum("ij,ij->i", z[later], z[earlier])[overlap]
        orders = 2 if lag else 1
        pairs -= orders * len(products)
        total -= orders * products.sum()
        squares -= orders * np.square(products).sum()
    if pairs < 2 * LEAST_PAIRS:
        return None
    diagonal = np.square(variances).sum()
    chance = (variances.sum() ** 2 - diagonal) / (REFERENCE_BLOCKS - 1)
    return math.sqrt(max(squares / pairs - (total / pairs) ** 2, diagonal) + chance)


def log_likelihood(latents: Latents) -> float:
    """Of the mean block under the prior, in nats."""
    squares = np.square(latents.values, dtype=np.float64)
    return float(-0.5 * (squares + math.log(2 * math.pi)).sum(axis=1).mean())
