"""P.1401's statistics. Intervals are at 95 %."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import stats

from voxgauge.evaluation.mapping import Array

Interval = tuple[float, float]

ERROR_LIMITS = (0.25, 0.5, 0.75, 1.0, 1.25)  # For ratings from 1 to 5.
ACR_SPAN = 4.0
Z95 = 1.96


def _quantile(count: Array | int, freedom: Array | int) -> Array:
    """P.1401 takes Student's t for small samples, and the normal from 30 up."""
    return np.where(np.asarray(count) < 30, stats.t.ppf(0.975, freedom), Z95)


def mos_interval(std: Array, votes: Array) -> Array:
    """The half-width of the confidence interval of a mean of votes."""
    return np.asarray(_quantile(votes, votes - 1) * std / np.sqrt(votes))


def pearson(a: Array, b: Array) -> float | None:
    """None for under three points, or if either side is constant."""
    if len(a) < 3 or min(np.ptp(a), np.ptp(b)) < 1e-9:
        return None
    return float(np.corrcoef(a, b)[0, 1])


def _fisher(r: float) -> float:
    return math.atanh(min(max(r, -1 + 1e-12), 1 - 1e-12))


def correlation_interval(r: float, count: int) -> Interval:
    half = float(_quantile(count, count - 2)) / math.sqrt(count - 3)
    return math.tanh(_fisher(r) - half), math.tanh(_fisher(r) + half)


@dataclass(frozen=True)
class Agreement:
    """A figure is None where the data cannot give it."""

    count: int
    freedom: int
    """The count, less the coefficients that were fitted. Squared errors are divided by this."""
    pearson: float | None
    pearson_interval: Interval | None
    spearman: float | None
    rmse: float
    rmse_interval: Interval
    rmse_star: float | None
    """The RMSE of what lies outside each rating's own confidence interval."""
    outlier_ratio: float | None
    outlier_interval: Interval | None
    error_shares: dict[str, float]
    """The share of absolute errors under each of ERROR_LIMITS, stretched to the ratings' scale."""


def agreement(
    scores: Array,
    ratings: Array,
    intervals: Array | None = None,
    fitted: int = 0,
    span: float = ACR_SPAN,
) -> Agreement:
    """`span` is the distance between the ends of the ratings' scale."""
    bands = [limit * span / ACR_SPAN for limit in ERROR_LIMITS]
    count, freedom, errors = len(scores), len(scores) - fitted, np.abs(scores - ratings)
    r = pearson(scores, ratings)
    rmse = math.sqrt(errors @ errors / freedom)
    low, high = rmse * np.sqrt(freedom / stats.chi2.ppf([0.975, 0.025], freedom))
    rmse_star = ratio = ratio_interval = None
    if intervals is not None:
        rmse_star = math.sqrt(np.sum(np.maximum(errors - intervals, 0) ** 2) / freedom)
        ratio = float(np.mean(errors > intervals))
        half = Z95 * math.sqrt(ratio * (1 - ratio) / count)
        ratio_interval = max(0, ratio - half), min(1, ratio + half)
    return Agreement(
        count=count,
        freedom=freedom,
        pearson=r,
        pearson_interval=None if r is None or count < 4 else correlation_interval(r, count),
        spearman=None if r is None else float(stats.spearmanr(scores, ratings).statistic),
        rmse=rmse,
        rmse_interval=(float(low), float(high)),
        rmse_star=rmse_star,
        outlier_ratio=ratio,
        outlier_interval=ratio_interval,
        error_shares={f"{limit:g}": float(np.mean(errors < limit)) for limit in bands},
    )


@dataclass(frozen=True)
class Significance:
    """Two-sided p-values for the difference in each figure, taking the samples as independent."""

    pearson: float | None
    rmse: float | None
    rmse_star: float | None
    outlier_ratio: float | None


def _two_sided(z: float) -> float:
    return float(2 * stats.norm.sf(abs(z)))


def significance(a: Agreement, b: Agreement) -> Significance:
    def of_errors(first: float | None, second: float | None) -> float | None:
        if not first or not second:
            return None
        below = stats.f.cdf((first / second) ** 2, a.freedom, b.freedom)
        return float(2 * min(below, 1 - below))

    of_pearson = of_outliers = None
    if a.pearson is not None and b.pearson is not None and min(a.count, b.count) > 3:
        spread = math.sqrt(1 / (a.count - 3) + 1 / (b.count - 3))
        of_pearson = _two_sided((_fisher(a.pearson) - _fisher(b.pearson)) / spread)
    if a.outlier_ratio is not None and b.outlier_ratio is not None:
        pooled = (a.outlier_ratio * a.count + b.outlier_ratio * b.count) / (a.count + b.count)
        spread = math.sqrt(pooled * (1 - pooled) * (1 / a.count + 1 / b.count))
        of_outliers = _two_sided((a.outlier_ratio - b.outlier_ratio) / spread) if spread else 1.0
    return Significance(
        of_pearson, of_errors(a.rmse, b.rmse), of_errors(a.rmse_star, b.rmse_star), of_outliers
    )


def paired_gain(first: Array, second: Array, ratings: Array, groups: Array) -> Interval | None:
    """The interval of the first's Pearson correlation less the second's, by a bootstrap of groups.

    Two methods scored on the same files are not independent, so this is the sharper test.
    """
    count = groups.max() + 1
    if count < 5 or None in (pearson(first, ratings), pearson(second, ratings)):
        return None
    columns = [np.ones(len(groups)), *(v - v.mean() for v in (first, second, ratings))]
    sums = np.array([np.bincount(groups, u * v) for u in columns for v in columns]).T
    rng = np.random.default_rng(0)
    m = np.array([sums[rng.integers(count, size=count)].sum(axis=0) for _ in range(2000)]).reshape(
        -1, 4, 4
    )
    c = m[:, 1:, 1:] - m[:, 1:, :1] * m[:, :1, 1:] / m[:, :1, :1]
    with np.errstate(all="ignore"):
        gains = (c[:, 0, 2] / np.sqrt(c[:, 0, 0]) - c[:, 1, 2] / np.sqrt(c[:, 1, 1])) / np.sqrt(
            c[:, 2, 2]
        )
    low, high = np.percentile(gains[np.isfinite(gains)], [2.5, 97.5])
    return float(low), float(high)
