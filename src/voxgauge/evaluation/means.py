"""Means with their 95 % intervals, and Student's tests of the differences between them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge.evaluation.ratings import ACR_LIMITS

Array = NDArray[Any]

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Estimate:
    """Of a mean, or a difference of means. Each field is a number, or an array of them."""

    value: Any
    variance: Any
    """Of the estimate itself. NaN where there are too few scores to tell."""
    freedom: Any

    @classmethod
    def of_sums(cls, count: Any, total: Any, squares: Any) -> "Estimate":
        with np.errstate(all="ignore"):
            mean = np.divide(total, count)
            spread = np.maximum(squares - total * mean, 0) / np.where(count > 1, count - 1, np.nan)
            return cls(mean, spread / count, count - 1)

    @classmethod
    def of(cls, values: Array) -> "Estimate":
        count = len(values)
        variance = values.var(ddof=1) / count if count > 1 else np.float64(math.nan)
        return cls(values.mean() if count else np.float64(math.nan), variance, count - 1)

    def less(self, other: "Estimate") -> "Estimate":
        """For independent samples, by Welch's method, which lets their spreads differ."""
        variance = self.variance + other.variance
        with np.errstate(all="ignore"):
            freedom = variance**2 / sum(e.variance**2 / e.freedom for e in (self, other))
        return Estimate(self.value - other.value, variance, np.where(variance == 0, 1, freedom))

    @property
    def half_width(self) -> Any:
        from scipy.special import stdtrit  # Scoring a file must not wait for SciPy.

        return stdtrit(self.freedom, 1 - SIGNIFICANCE / 2) * np.sqrt(self.variance)

    @property
    def p_value(self) -> Any:
        """Two-sided, against a true value of zero."""
        from scipy.special import stdtr

        with np.errstate(all="ignore"):
            t = np.abs(self.value) / np.sqrt(self.variance)
        is_nothing = (self.value == 0) & (self.variance == 0)
        return np.where(is_nothing, 1, 2 * stdtr(self.freedom, -t))


def known(value: Any) -> float | None:
    """A plain number, or None for NaN."""
    return None if math.isnan(value) else float(value)


def interval(value: Any, half_width: Any, scale: str | None = None) -> tuple[float, float] | None:
    """With the `scale` of a mean score, it stops at the scale's ends, if those are known."""
    if math.isnan(half_width):
        return None
    low, high = (-math.inf, math.inf) if scale in (None, "calibrated") else ACR_LIMITS
    return max(float(value - half_width), low), min(float(value + half_width), high)
