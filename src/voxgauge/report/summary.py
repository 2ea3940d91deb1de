"""Gathers what the page of a batch shows. Its size does not depend on the number of rows."""

import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from voxgauge.report.axes import mos_axis, value_axis
from voxgauge.tables.rows import EVENT_COLUMNS
from voxgauge.tables.scores import Array, Scores

BINS = 40
MAX_WORST = 100
MAX_MESSAGES = 12
# These tell of the method's limits, and not of a fault in the call.
CAVEATS = {"outside_range"}


class Share(NamedTuple):
    """The rows that have one main cause."""

    cause: str | None
    rows: int
    mean: float


class Bar(NamedTuple):
    low: float
    high: float
    rows: dict[str | None, int]
    """By main cause."""


def _listed(calls: Scores, places: Array) -> list[dict[str, Any]]:
    rows = map(calls.row, places[:MAX_WORST])
    return [
        row | {"events": {kind: int(row[c]) for kind, c in EVENT_COLUMNS.items() if row[c]}}
        for row in rows
    ]


def _is_faulty(calls: Scores) -> Array:
    is_faulty = np.zeros(len(calls), bool)
    for code, has_it in calls.findings().items():
        is_faulty |= has_it & (code not in CAVEATS)
    return is_faulty


class Distribution:
    """The scored rows of one model on one scale. Only such scores can be compared."""

    def __init__(self, model: str, scale: str, rows: Scores) -> None:
        scored = rows.take(rows.is_scored)
        self.scale, self.model, self.rows = scale, model, len(scored)
        scores = scored["mos"]
        self.mean = float(scores.mean())
        self.tenth, self.median, self.ninetieth = np.percentile(scores, [10, 50, 90])
        self.mos_axis = mos_axis(self.scale, [scores.min(), scores.max()])
        self._split_by_cause(scored)
        self.events = {
            kind: (int((scored[column] > 0).sum()), int(total))
            for kind, column in EVENT_COLUMNS.items()
            if (total := np.nansum(scored[column]))
        }
        """For each kind, the rows that have any, and how many there are in all."""
        calls = rows.calls()
        calls = calls.take(calls.is_scored)
        is_faulty, order = _is_faulty(calls), np.argsort(calls["mos"], kind="stable")
        self.faulty = _listed(calls, order[is_faulty[order]])
        """The calls with findings, lowest first."""
        self.faulty_calls = int(is_faulty.sum())
        self.worst = _listed(calls, order[~is_faulty[order]])
        """The others. Each call stands once, by its worst channel."""

    def _split_by_cause(self, scored: Scores) -> None:
        scores = {c or None: scored["mos"][scored["cause"] == c] for c in set(scored["cause"])}
        self.causes = sorted(
            (Share(cause, len(own), float(own.mean())) for cause, own in scores.items()),
            key=lambda share: (share.cause is None, -share.rows, share.cause),
        )
        edges = np.linspace(self.mos_axis.low, self.mos_axis.high, BINS + 1).round(9)
        counts = {s.cause: np.histogram(scores[s.cause], edges)[0] for s in self.causes}
        self.bars = [
            Bar(edges[n], edges[n + 1], {c: int(own[n]) for c, own in counts.items() if own[n]})
            for n in range(BINS)
        ]
        self.count_axis = value_axis(0, max(sum(bar.rows.values()) for bar in self.bars), 1)


class Message(NamedTuple):
    text: str
    rows: int
    first_file: str


def _remarks(status: str, message: str) -> list[str]:
    if status == "error":
        return [message]
    # A call's own figures would keep it from being counted with the others.
    return re.sub(r"(?<![\w.])(?<!channel )-?\d+([.:]\d+)*", "N", message).split("; ")


class Summary:
    def __init__(self, scores: Scores) -> None:
        self.rows, self.files = len(scores), len(set(scores["file"]))
        self.statuses = Counter(scores["status"])
        calls = scores.calls()
        self.calls = len(calls)
        found = Counter({code: int(rows.sum()) for code, rows in calls.findings().items()})
        self.findings = dict(found.most_common())
        """For each code, how many calls have it."""
        self.distributions = [Distribution(*each) for each in scores.by_model() if each[0]]
        unscored = calls.take(~calls.is_scored)
        self.unscored = _listed(unscored, np.argsort(~_is_faulty(unscored), kind="stable"))
        """The calls in which no channel has a score, those with findings first."""
        self.unscored_calls = len(unscored)
        self._count_messages(scores.take(scores["message"] != ""))

    def _count_messages(self, rows: Scores) -> None:
        counts: Counter[str] = Counter()
        firsts: dict[str, tuple[str, str]] = {}
        for file, status, message in zip(
            rows["file"], rows["status"], rows["message"], strict=True
        ):
            texts = [message] if status == "error" else message.split("; ")
            for kind, text in zip(_remarks(status, message), texts, strict=True):
                counts[kind] += 1
                firsts.setdefault(kind, (text, file))
        self.messages = [
            Message(firsts[kind][0], count, firsts[kind][1])
            for kind, count in counts.most_common(MAX_MESSAGES)
        ]
        self.other_messages = counts.total() - sum(message.rows for message in self.messages)

    def first_to_open(self, count: int) -> list[dict[str, Any]]:
        """The calls that most need a look: those with findings and the lowest others, in turn."""
        lists = [calls for each in self.distributions for calls in (each.faulty, each.worst)]
        lists.insert(0, [call for call in self.unscored if call["findings"]])
        return [calls[n] for n in range(MAX_WORST) for calls in lists if n < len(calls)][:count]
