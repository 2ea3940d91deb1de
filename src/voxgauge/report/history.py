"""A channel's windows and events, coarsened as they arrive so that any length fits a chart."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from voxgauge.result import CauseName, Event, EventKind, Window

MAX_SEGMENTS = 240
MAX_MARKS = 300  # Of each kind of event.
MAX_LISTED = 100


@dataclass
class Segment:
    """Neighbouring windows. As in the whole score, each counts by its speech time."""

    windows: int
    start_s: float
    end_s: float
    statuses: Counter[str]
    speech_s: float = 0
    lowest: float = float("inf")
    sums: Counter[str] = field(default_factory=Counter)
    costs: Counter[CauseName] = field(default_factory=Counter)

    @classmethod
    def of(cls, window: Window) -> "Segment":
        segment = cls(1, window.start_s, window.end_s, Counter([window.status]))
        if window.mos is not None and window.interval:
            segment.speech_s, segment.lowest = window.speech_s, window.mos
            scores = zip(("mos", "low", "high"), (window.mos, *window.interval), strict=True)
            segment.sums.update({name: score * segment.speech_s for name, score in scores})
            segment.costs.update(
                {cause.name: cause.cost * segment.speech_s for cause in window.causes}
            )
        return segment

    def absorb(self, later: "Segment") -> "Segment":
        self.windows += later.windows
        self.end_s, self.lowest = later.end_s, min(self.lowest, later.lowest)
        self.speech_s += later.speech_s
        self.statuses.update(later.statuses)
        self.sums.update(later.sums)
        self.costs.update(later.costs)
        return self

    def mean(self, name: str) -> float:
        """Of "mos", or of "low" or "high", the ends of its interval. It needs some speech."""
        return self.sums[name] / self.speech_s

    @property
    def losses(self) -> dict[CauseName, float]:
        """The MOS points that each cause costs, largest first."""
        return {name: cost / self.speech_s for name, cost in self.costs.most_common()}

    @property
    def cause(self) -> CauseName | None:
        return next(iter(self.losses), None)


@dataclass
class Mark:
    """An event, or several that are too close to draw apart."""

    start_s: float
    end_s: float
    events: int = 1


@dataclass
class Lane:
    """The events of one kind."""

    marks: list[Mark] = field(default_factory=list)
    events: int = 0
    total_s: float = 0

    def add(self, event: Event) -> None:
        self.events += 1
        self.total_s += event.end_s - event.start_s
        self.marks.append(Mark(event.start_s, event.end_s))
        if len(self.marks) > MAX_MARKS:
            # No more than two thirds of the gaps can be this wide.
            reach_s = 1.5 * event.end_s / MAX_MARKS
            joined = self.marks[:1]
            for mark in self.marks[1:]:
                if mark.start_s - (last := joined[-1]).end_s < reach_s:
                    last.end_s, last.events = mark.end_s, last.events + mark.events
                else:
                    joined.append(mark)
            self.marks = joined


class History:
    def __init__(self) -> None:
        self.segments: list[Segment] = []
        self.windows_per_segment = 1
        self.lanes: defaultdict[EventKind, Lane] = defaultdict(Lane)
        self._longest: list[Event] = []

    def add(self, windows: Iterable[Window]) -> None:
        for window in windows:
            self._add_segment(Segment.of(window))
            for event in window.events:
                self.lanes[event.kind].add(event)
            if window.events:
                events = [*self._longest, *window.events]
                self._longest = heapq.nlargest(MAX_LISTED, events, lambda e: e.end_s - e.start_s)

    def _add_segment(self, segment: Segment) -> None:
        if self.segments and self.segments[-1].windows < self.windows_per_segment:
            self.segments[-1].absorb(segment)
            return
        if len(self.segments) == MAX_SEGMENTS:
            self.segments = list(map(Segment.absorb, self.segments[::2], self.segments[1::2]))
            self.windows_per_segment *= 2
        self.segments.append(segment)

    @property
    def listed(self) -> list[Event]:
        """The longest events, in order of their start."""
        return sorted(self._longest, key=lambda event: event.start_s)
