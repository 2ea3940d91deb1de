"""Ranks groups of calls, such as trunks, agents or days."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from voxgauge.evaluation.means import SIGNIFICANCE, Array, Estimate, interval, known
from voxgauge.report.keys import Keys
from voxgauge.report.terminal import aligned
from voxgauge.tables.rows import printable
from voxgauge.tables.scores import Scores, numbered

NO_KEY = "(none)"
SHOWN_IN_TERMINAL = 20


@dataclass(frozen=True)
class Group:
    key: str | None
    """None for the calls that have none, such as those with no call record."""
    calls: int
    scored: int
    mean: float | None
    """Of the scored calls, each by its worst channel."""
    interval: tuple[float, float] | None
    """At 95 %."""
    below_the_rest: bool
    """Whether chance cannot explain how low it is, given how many groups there are."""
    cause: str | None
    """The commonest main cause."""
    cause_share: float
    with_findings: float
    """The share of all its calls that have any."""
    findings: dict[str, float]
    """The same for each code that occurs."""


@dataclass(frozen=True)
class Ranking:
    by: str
    model: str
    scale: str
    is_trend: bool
    """Whether the keys are days."""
    codes: list[str]
    """Of the findings that occur, commonest first."""
    groups: list[Group]
    """The lowest mean first, after any that have no score at all."""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"groups": [vars(group) for group in self.groups]}

    def __str__(self) -> str:
        rows = [[self.by, "calls", "MOS", "95% interval", "", "main cause", "findings"]]
        rows += [
            [
                printable(group.key or NO_KEY),
                f"{group.calls:,}" + f" ({group.scored:,} scored)" * (group.scored < group.calls),
                "-" if group.mean is None else f"{group.mean:.2f}",
                "{:.2f} to {:.2f}".format(*group.interval) if group.interval else "-",
                "below the rest" * group.below_the_rest,
                f"{group.cause} {group.cause_share:.0%}" if group.cause else "-",
                ", ".join(f"{code} {share:.1%}" for code, share in group.findings.items()) or "-",
            ]
            for group in self.groups[:SHOWN_IN_TERMINAL]
        ]
        more = len(self.groups) - SHOWN_IN_TERMINAL
        lines = [*aligned(rows), *[f"and {more:,} more, which --format json lists"] * (more > 0)]
        if self.model:
            lines.append(printable(f"{self.model}, {self.scale} scale"))
        return "\n".join(lines)


def _ranking(keys: Keys, calls: Scores, model: str, scale: str) -> Ranking:
    names, numbers = numbered(calls["key"])

    def sums(values: Array) -> Array:
        return np.bincount(numbers, values, len(names))

    mos = np.nan_to_num(calls["mos"])
    sizes, moments = np.bincount(numbers), [sums(calls.is_scored), sums(mos), sums(mos**2)]
    means = Estimate.of_sums(*moments)
    lead = means.less(Estimate.of_sums(*(each.sum() - each for each in moments)))
    # Among many groups, some would look low by chance, so the level is shared out (Bonferroni).
    is_low = (lead.value < 0) & (lead.p_value < SIGNIFICANCE / len(names))
    half_widths, any_finding = means.half_width, sums(calls["findings"] != "") / sizes
    found = sorted(calls.findings().items(), key=lambda item: -item[1].sum())
    shares = {code: (sums(rows) / sizes).tolist() for code, rows in found}
    causes = sorted(set(calls["cause"]) - {""})
    by_cause = np.array([np.zeros(len(names)), *(sums(calls["cause"] == c) for c in causes)])
    commonest, cause_shares = by_cause.argmax(axis=0), by_cause.max(axis=0) / sizes
    groups = [
        Group(
            key=names[n] or None,
            calls=int(sizes[n]),
            scored=int(moments[0][n]),
            mean=known(means.value[n]),
            interval=interval(means.value[n], half_widths[n], scale),
            below_the_rest=bool(is_low[n]),
            cause=causes[commonest[n] - 1] if commonest[n] else None,
            cause_share=float(cause_shares[n]),
            with_findings=float(any_finding[n]),
            findings={code: own[n] for code, own in shares.items() if own[n]},
        )
        for n in np.argsort(np.nan_to_num(means.value, nan=-np.inf), kind="stable").tolist()
    ]
    return Ranking(keys.by, model, scale, keys.are_days, list(shares), groups)


def rank(scores: Scores, keys: Keys) -> Iterator[Ranking]:
    """A ranking for each pair of model and scale, since their scores do not compare."""
    keyed = Scores({**scores.columns, "key": np.array(keys.values, object)})
    for model, scale, rows in keyed.by_model():
        yield _ranking(keys, rows.calls("key"), model, scale)
