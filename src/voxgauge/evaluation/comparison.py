"""Tells whether one system sounds better than another, from their scores alone."""

import os
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from voxgauge.errors import UsageError
from voxgauge.evaluation.means import SIGNIFICANCE, Array, Estimate, interval, known
from voxgauge.evaluation.pairing import pair
from voxgauge.tables.rows import CAUSE_COLUMNS
from voxgauge.tables.scores import Scores

MAX_CHANGES = 10  # In each direction.
# A row gives each cause's share of what the score has lost from that of clean speech.
CLEAN_MOS = {"wideband": 4.5, "fullband": 4.5, "narrowband": 4.35}
UNNAMED = "unnamed"  # What a score has lost to causes that are too slight for its row to name.
LEAST_COST = 0.005  # In MOS points.

Interval = tuple[float, float]


@dataclass(frozen=True)
class Side:
    name: str
    model: str
    calls: int
    """All that it has. A recording counts once, as its worst channel."""
    compared: int
    """Those that the figures are of."""
    mean: float | None
    interval: Interval | None
    scores: Array = field(repr=False, compare=False)
    """Of those compared. In a paired comparison, both sides have them in the same order."""


@dataclass(frozen=True)
class CauseChange:
    name: str
    a: float
    b: float
    """The MOS points that it costs on average, worked out from the rows' rounded shares."""
    p_value: float | None


@dataclass(frozen=True)
class FindingChange:
    code: str
    a: int
    b: int
    """How many calls have it, whether or not they were compared."""


@dataclass(frozen=True)
class Change:
    """Of one file."""

    file_a: str
    file_b: str
    a: float
    b: float
    difference: float


@dataclass(frozen=True)
class LeftOut:
    """A call that no mean includes."""

    file: str
    a: str | None
    b: str | None
    """Its status on each side. None where the side has no such file."""


@dataclass(frozen=True)
class Comparison:
    """What `compare` found. Print it for a summary. Intervals are at 95 %."""

    a: Side
    b: Side
    scale: str
    paired: bool
    """Whether the names matched, so that each file was set against its own counterpart."""
    difference: float | None
    """B's mean less A's. None if no call could be compared."""
    interval: Interval | None
    p_value: float | None
    """Two-sided, by the paired t-test or else by Welch's. None for fewer than two calls."""
    causes: list[CauseChange] = field(repr=False)
    """The largest change first."""
    findings: list[FindingChange] = field(repr=False)
    changes: list[Change] = field(repr=False)
    """The pairs that fell most and that rose most, in order of their difference."""
    left_out: list[LeftOut] = field(repr=False)

    @property
    def is_significant(self) -> bool:
        return self.p_value is not None and self.p_value < SIGNIFICANCE

    def regressions(self, max_drop: float) -> list[str]:
        """Why B should not replace A, in words. Empty if it may.

        B fails if its mean is lower by more than `max_drop` and chance does not explain that, or
        if it has no score for a call that A has one for.
        """
        reasons = []
        if self.difference is None:
            reasons.append("no call has a score on both sides")
        elif -self.difference > max_drop and (self.is_significant or self.p_value is None):
            reasons.append(f"B's mean is {-self.difference:.3f} lower, and {max_drop:g} is allowed")
        if self.paired:
            if lost := sum(call.a == "ok" for call in self.left_out):
                reasons.append(f"B has no score for {lost:,} of the calls that A has one for")
        else:
            from scipy.stats import fisher_exact

            counts = [(side.calls - side.compared, side.compared) for side in (self.b, self.a)]
            if fisher_exact(counts, alternative="greater").pvalue < SIGNIFICANCE:
                reasons.append("more of B's calls have no score than chance explains")
        return reasons

    def to_dict(self) -> dict[str, Any]:
        """Plain values, fit for strict JSON."""
        return asdict(self, dict_factory=lambda items: {k: v for k, v in items if k != "scores"})

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draws both sides' scores, and the causes, to a PNG, SVG or PDF file."""
        from voxgauge.evaluation.plot import plot_comparison

        plot_comparison(self, Path(path))

    def __str__(self) -> str:
        from voxgauge.evaluation.comparison_text import describe

        return describe(self)


def check_models(models: Collection[tuple[str, str]], any_model: bool) -> None:
    """`models` are the pairs of model and scale that gave the scores."""
    ids, scales = sorted({model for model, _ in models}), sorted({scale for _, scale in models})
    if len(scales) > 1:
        raise UsageError(
            f"the scores are on the {' and '.join(scales)} scales, which do not compare; "
            "score both sides with one --scale"
        )
    if len(ids) > 1 and not any_model:
        raise UsageError(
            f"the scores are from {' and '.join(ids)}, so they differ even on the same audio; "
            "score both sides with one model, or to compare the models add --any-model "
            "(in Python, any_model=True)"
        )


def _difference(a: Array, b: Array, paired: bool) -> Estimate:
    return Estimate.of(b - a) if paired else Estimate.of(b).less(Estimate.of(a))


def _side(name: str, calls: Scores, compared: Scores, scale: str) -> Side:
    mean = Estimate.of(compared["mos"])
    model = ", ".join(model for model, _ in calls.models)
    limits = interval(mean.value, mean.half_width, scale)
    return Side(name, model, len(calls), len(compared), known(mean.value), limits, compared["mos"])


def _costs(calls: Scores, scale: str) -> dict[str, Array]:
    lost = np.maximum(CLEAN_MOS[scale] - calls["mos"], 0)
    costs = {name: np.nan_to_num(calls[column]) * lost for name, column in CAUSE_COLUMNS.items()}
    return costs | {UNNAMED: lost - sum(costs.values())}


def _causes(a: Scores, b: Scores, scale: str, paired: bool) -> list[CauseChange]:
    if scale not in CLEAN_MOS or not len(a) or not len(b):
        return []
    costs_b = _costs(b, scale)
    changes = []
    for name, in_a in _costs(a, scale).items():
        in_b = costs_b[name]
        if max(in_a.mean(), in_b.mean()) >= LEAST_COST:
            p_value = known(_difference(in_a, in_b, paired).p_value)
            changes.append(CauseChange(name, float(in_a.mean()), float(in_b.mean()), p_value))
    if all(change.name == UNNAMED for change in changes):
        return []
    return sorted(changes, key=lambda change: (change.name == UNNAMED, -abs(change.b - change.a)))


def _findings(a: Scores, b: Scores) -> list[FindingChange]:
    in_a, in_b = ({code: int(rows.sum()) for code, rows in s.findings().items()} for s in (a, b))
    return [FindingChange(code, in_a.get(code, 0), in_b.get(code, 0)) for code in in_a | in_b]


def _name(calls: Scores, place: int) -> str:
    name, call = calls["recording"][place], calls["call"][place]
    return str(name) if call in ("", name) else f"{name} (call {call})"


def _changes(a: Scores, b: Scores) -> list[Change]:
    differences = b["mos"] - a["mos"]
    order = np.argsort(differences, kind="stable")
    fell, rose = order[differences[order] < 0], order[differences[order] > 0]
    return [
        Change(_name(a, n), _name(b, n), a["mos"].item(n), b["mos"].item(n), differences.item(n))
        for n in (*fell[:MAX_CHANGES], *rose[-MAX_CHANGES:])
    ]


def _left_out(a: Scores, b: Scores, pairs: Array) -> list[LeftOut]:
    def alone(side: Scores, places: Array) -> Array:
        if not len(pairs):
            return np.flatnonzero(~side.is_scored)
        return np.setdiff1d(np.arange(len(side)), places)

    is_whole = a.is_scored[pairs[:, 0]] & b.is_scored[pairs[:, 1]]
    return [
        *(LeftOut(_name(b, j), a["status"][i], b["status"][j]) for i, j in pairs[~is_whole]),
        *(LeftOut(_name(a, i), a["status"][i], None) for i in alone(a, pairs[:, 0])),
        *(LeftOut(_name(b, j), None, b["status"][j]) for j in alone(b, pairs[:, 1])),
    ]


def compare_scores(
    rows_a: Scores, rows_b: Scores, names: tuple[str, str] = ("A", "B"), any_model: bool = False
) -> Comparison:
    models = rows_a.models + rows_b.models
    check_models(models, any_model)
    all_a, all_b, scale = rows_a.calls(), rows_b.calls(), models[0][1] if models else ""
    pairs = np.array(pair(all_a["recording"].tolist(), all_b["recording"].tolist()), int).reshape(
        -1, 2
    )
    if paired := bool(len(pairs)):
        whole = pairs[all_a.is_scored[pairs[:, 0]] & all_b.is_scored[pairs[:, 1]]]
        a, b = all_a.take(whole[:, 0]), all_b.take(whole[:, 1])
    else:
        a, b = all_a.take(all_a.is_scored), all_b.take(all_b.is_scored)
    difference = _difference(a["mos"], b["mos"], paired)
    return Comparison(
        a=_side(names[0], all_a, a, scale),
        b=_side(names[1], all_b, b, scale),
        scale=scale,
        paired=paired,
        difference=known(difference.value),
        interval=interval(difference.value, difference.half_width),
        p_value=known(difference.p_value),
        causes=_causes(a, b, scale, paired),
        findings=_findings(all_a, all_b),
        changes=_changes(a, b) if paired else [],
        left_out=_left_out(all_a, all_b, pairs),
    )
