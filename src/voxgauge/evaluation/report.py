"""Sets predictions against a listening test, per file and per condition, unmapped and mapped."""

from collections.abc import Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from voxgauge.batch.cores import all_cores
from voxgauge.errors import TableError
from voxgauge.evaluation.mapping import COEFFICIENTS, Array, fit_monotone_cubic
from voxgauge.evaluation.ratings import ACR_LIMITS, Rating
from voxgauge.evaluation.statistics import (
    Z95,
    Agreement,
    Interval,
    Significance,
    agreement,
    mos_interval,
    paired_gain,
    significance,
)
from voxgauge.model import Model
from voxgauge.result import Scale
from voxgauge.scoring import score


@dataclass(frozen=True)
class Predictions:
    name: str
    values: Sequence[float | str]
    """For each rating, a score, or the reason why there is none."""


def predict(ratings: Sequence[Rating], model: Model, scale: Scale | None = None) -> Predictions:
    """Scores every file. One that cannot be read is an error, since the figures would mislead."""

    def value_of(rating: Rating) -> float | str:
        result = score(rating.file, model=model, scale=scale)
        return result.status if result.mos is None else result.mos

    with ThreadPoolExecutor(all_cores()) as threads:
        values = list(threads.map(value_of, ratings))
    return Predictions(f"{model.id} ({scale or model.scales[0]})", values)


def _numbered(keys: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _means(values: Array, groups: Array) -> Array:
    return np.asarray(np.bincount(groups, values) / np.bincount(groups))


@dataclass(frozen=True)
class Points:
    """Files, or conditions."""

    scores: Array
    ratings: Array
    intervals: Array | None
    datasets: Array

    def mapped(self) -> Array | None:
        """Each dataset is a test of its own, and gets its own mapping. None if one is too small."""
        if np.bincount(self.datasets).min() <= COEFFICIENTS:
            return None
        mapped = np.empty(len(self.scores))
        for dataset in range(self.datasets.max() + 1):
            scores = self.scores[members := self.datasets == dataset]
            mapped[members] = fit_monotone_cubic(scores, self.ratings[members])(scores)
        return mapped


def _conditions(ratings: Sequence[Rating]) -> Array | None:
    if ratings[0].condition is None:
        return None
    return _numbered((r.dataset, r.condition) for r in ratings)


def _intervals(ratings: Sequence[Rating], groups: Array) -> Array | None:
    """A group's interval comes from the spread of all its votes around their own files' means."""
    if all(r.ci95 is not None for r in ratings):
        squares = np.bincount(groups, [(r.ci95 or 0) ** 2 for r in ratings])
        return np.asarray(np.sqrt(squares) / np.bincount(groups))
    if ratings[0].votes is None or all(r.std is None for r in ratings):
        return None
    votes, std = np.array([(r.votes, r.std or 0) for r in ratings]).T
    total, squares = np.bincount(groups, votes), np.bincount(groups, (votes - 1) * std**2)
    freedom = np.bincount(groups, votes - 1)
    # Single votes show no spread, so they are taken to have that of the rest of the test.
    usual = Z95 * np.sqrt(squares.sum() / freedom.sum() / total)
    several = np.maximum(total, 2)
    return np.where(freedom > 0, mos_interval(np.sqrt(squares / (several - 1)), several), usual)


def _points(ratings: Sequence[Rating], scores: Array, groups: Array) -> Points:
    datasets = np.zeros(groups.max() + 1, int)
    datasets[groups] = _numbered(r.dataset for r in ratings)
    mos = np.array([r.mos for r in ratings])
    return Points(
        _means(scores, groups), _means(mos, groups), _intervals(ratings, groups), datasets
    )


@dataclass(frozen=True)
class Figures:
    unmapped: Agreement
    mapped: Agreement | None
    """After a monotonic cubic fitted to these same points, so it flatters a little."""

    @classmethod
    def of(cls, points: Points, span: float) -> "Figures":
        mapped, fitted = points.mapped(), COEFFICIENTS * int(points.datasets.max() + 1)
        return cls(
            agreement(points.scores, points.ratings, points.intervals, 0, span),
            None
            if mapped is None
            else agreement(mapped, points.ratings, points.intervals, fitted, span),
        )


@dataclass(frozen=True)
class Evaluation:
    name: str
    per_file: Figures
    per_condition: Figures | None


@dataclass(frozen=True)
class Difference:
    """Between the first predictor and another. The p-values are for the mapped figures."""

    first: str
    second: str
    per_file: Significance | None
    per_condition: Significance | None
    unmapped_pearson_gain: Interval | None
    """Per file, the first's less the second's, from a paired bootstrap over conditions."""


@dataclass(frozen=True)
class Report:
    evaluations: list[Evaluation]
    differences: list[Difference]
    left_out: dict[str, str]
    """Files that any predictor did not score, with the reason. No figure includes them."""


@dataclass(frozen=True)
class Sample:
    """The files that every predictor scored."""

    names: list[str]
    ratings: list[Rating]
    scores: list[Array]
    left_out: dict[str, str]

    @classmethod
    def of(cls, ratings: Sequence[Rating], predictions: Sequence[Predictions]) -> "Sample":
        reasons = {i: v for p in predictions for i, v in enumerate(p.values) if isinstance(v, str)}
        kept = [i for i in range(len(ratings)) if i not in reasons]
        if not kept:
            raise TableError(f"none of the {len(ratings)} files has a score")
        return cls(
            [p.name for p in predictions],
            [ratings[i] for i in kept],
            [np.array([p.values[i] for i in kept]) for p in predictions],
            {str(ratings[i].file): reason for i, reason in sorted(reasons.items())},
        )

    def files(self, predictor: int) -> Points:
        return _points(self.ratings, self.scores[predictor], np.arange(len(self.ratings)))

    def conditions(self, predictor: int) -> Points | None:
        groups = _conditions(self.ratings)
        return None if groups is None else _points(self.ratings, self.scores[predictor], groups)


def _compare(a: Figures | None, b: Figures | None) -> Significance | None:
    return significance(a.mapped, b.mapped) if a and b and a.mapped and b.mapped else None


def evaluate(sample: Sample, limits: tuple[float, float] = ACR_LIMITS) -> Report:
    """`limits` are the ends of the ratings' scale."""
    evaluations, span = [], limits[1] - limits[0]
    for index, name in enumerate(sample.names):
        conditions = sample.conditions(index)
        per_condition = Figures.of(conditions, span) if conditions else None
        evaluations.append(Evaluation(name, Figures.of(sample.files(index), span), per_condition))
    groups, mos = _conditions(sample.ratings), np.array([r.mos for r in sample.ratings])
    groups = np.arange(len(mos)) if groups is None else groups
    first = evaluations[0]
    differences = [
        Difference(
            first.name,
            other.name,
            _compare(first.per_file, other.per_file),
            _compare(first.per_condition, other.per_condition),
            paired_gain(sample.scores[0], scores, mos, groups),
        )
        for other, scores in zip(evaluations[1:], sample.scores[1:], strict=True)
    ]
    return Report(evaluations, differences, sample.left_out)
