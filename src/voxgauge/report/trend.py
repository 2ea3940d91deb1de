"""Places a ranking of days along a calendar."""

import math
from datetime import date
from typing import NamedTuple

from voxgauge.report.axes import Axis, top_axis, value_axis
from voxgauge.report.ranking import Group, Ranking

MAX_DAYS = 1100  # Three years. The chart shows the latest.
MAX_TICKS = 8
LEAST_SPAN = 0.5  # In MOS points, so that chance does not look like a trend.


class Day(NamedTuple):
    number: int
    group: Group


class Trend:
    def __init__(self, ranking: Ranking) -> None:
        days = (Day(date.fromisoformat(g.key).toordinal(), g) for g in ranking.groups if g.key)
        self.days = sorted(days, key=lambda day: day.number)[-MAX_DAYS:]
        self.scored = [day for day in self.days if day.group.mean is not None]

    @property
    def calendar(self) -> Axis:
        first, last = self.days[0].number, self.days[-1].number
        marks = range(first, last + 1, math.ceil((last + 1 - first) / MAX_TICKS))
        return Axis(first - 0.5, last + 0.5, {n: date.fromordinal(n).isoformat() for n in marks})

    @property
    def mos_axis(self) -> Axis:
        means = [day.group.mean or 0 for day in self.scored]
        return value_axis(min(means) - LEAST_SPAN / 2, max(means) + LEAST_SPAN / 2)

    @property
    def percent_axis(self) -> Axis:
        """For the share of calls with findings."""
        return top_axis(100 * max(day.group.with_findings for day in self.days))
