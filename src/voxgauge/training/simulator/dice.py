"""Random settings for steps."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


class Dice:
    """Draws settings, rounded so that a manifest is readable and exact."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def chance(self, probability: float) -> bool:
        return self._rng.random() < probability

    def between(self, low: float, high: float) -> float:
        return round(self._rng.uniform(low, high), 2)

    def log_between(self, low: float, high: float) -> float:
        return float(f"{low * (high / low) ** self._rng.random():.3g}")

    def one_of(self, options: Sequence[T]) -> T:
        return options[int(self._rng.integers(len(options)))]

    def weighted(self, weights: Mapping[T, float]) -> T:
        shares = np.array(list(weights.values()), float)
        return list(weights)[self._rng.choice(len(shares), p=shares / shares.sum())]
