"""Gathers what the page of a batch shows. Its size does not depend on the number of rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from voxgauge.report.axes import mos_axis, value_axis
from voxgauge.tables.records import Record
from voxgauge.tables.rows import EVENT_COLUMNS

BINS = 40
MAX_WORST = 100
MAX_MESSAGES = 12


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


class Group:
    """The scored rows of one model on one scale. Scores are compared only within a group."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.scale, self.model, self.rows = records[0].scale, records[0].model, len(records)
        scores = np.array([record.mos for record in records])
        self.mean = float(scores.mean())
        self.tenth, self.median, self.ninetieth = np.percentile(scores, [10, 50, 90])
        self.mos_axis = mos_axis(self.scale, [scores.min(), scores.max()])
        self._split_by_cause(records)
        eventful = [record.events for record in records if record.events]
        self.events = {
            kind: (len(counts), sum(counts))
            for kind in EVENT_COLUMNS
            if (counts := [events[kind] for events in eventful if kind in events])
        }
        """For each kind, the rows that have any, and how many there are in all."""
        worst: dict[str, Record] = {}
        for place in np.argsort(scores, kind="stable"):
            worst.setdefault(records[place].file, records[place])
            if len(worst) == MAX_WORST:
                break
        self.worst = list(worst.values())
        """Each file once, by its worst channel."""

    def _split_by_cause(self, records: Sequence[Record]) -> None:
        scores: defaultdict[str | None, list[float]] = defaultdict(list)
        for record in records:
            scores[record.cause].append(record.mos)
        self.causes = sorted(
            (Share(cause, len(own), sum(own) / len(own)) for cause, own in scores.items()),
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


def _remarks(record: Record) -> list[str]:
    if not record.message:
        return []
    if record.status == "error":
        return [record.message]
    # A file's own level would keep it from being counted with the others.
    return re.sub(r", at -?\d+ dBov", "", record.message).split("; ")


class Summary:
    def __init__(self, records: Sequence[Record]) -> None:
        self.rows, self.files = len(records), len({record.file for record in records})
        self.statuses = Counter(record.status for record in records)
        groups: defaultdict[tuple[str, str], list[Record]] = defaultdict(list)
        counts: Counter[str] = Counter()
        first_files: dict[str, str] = {}
        for record in records:
            if record.status == "ok":
                groups[record.scale, record.model].append(record)
            for text in _remarks(record):
                counts[text] += 1
                first_files.setdefault(text, record.file)
        self.groups = sorted(map(Group, groups.values()), key=lambda group: -group.rows)
        self.messages = [Message(t, n, first_files[t]) for t, n in counts.most_common(MAX_MESSAGES)]
        self.other_messages = counts.total() - sum(message.rows for message in self.messages)
