"""Where values fall in a chart."""

import itertools
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from voxgauge.evaluation.ratings import ACR_LIMITS
from voxgauge.report.level import FLOOR_DBOV
from voxgauge.report.words import clock

_CLOCK_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: dict[float, str]

    def at(self, value: float) -> float:
        """In percent, within the chart."""
        return round(min(max((value - self.low) / (self.high - self.low), 0), 1) * 100, 3)

    def span(self, start: float, end: float) -> float:
        return round(self.at(end) - self.at(start), 3)


LEVEL_AXIS = Axis(FLOOR_DBOV, 0, {-60: "-60", -40: "-40", -20: "-20"})


def _round_steps(least: float) -> Iterator[float]:
    """Of 1, 2, 5, 10, 20 and so on, those from `least` up."""
    powers = itertools.count(math.floor(math.log10(least)))
    return (step for p in powers for m in (1, 2, 5) if (step := m * 10.0**p) >= least)


def time_axis(start_s: float, end_s: float) -> Axis:
    end_s = max(end_s, start_s + 0.001)
    steps = itertools.chain(_CLOCK_STEPS_S, (3600 * hours for hours in _round_steps(1)))
    step = next(step for step in steps if (end_s - start_s) / step <= 10)
    marks = range(math.ceil(start_s / step), math.floor(end_s / step) + 1)
    return Axis(start_s, end_s, {n * step: clock(n * step, int(step < 1)) for n in marks})


def value_axis(low: float, high: float, least_step: float = 0.01) -> Axis:
    """From a round number to a round number."""
    step = next(_round_steps(max((high - low) / 5, least_step)))
    first = math.floor(low / step)
    values = [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
    return Axis(values[0], values[-1], {value: f"{value:,.10g}" for value in values})


def top_axis(most: float) -> Axis:
    """From zero to a round number, for a chart too low for more labels than those two."""
    top = value_axis(0, most, 1).high
    return Axis(0, top, {0: "0", top: f"{top:,.0f}"})


def mos_axis(scale: str, scores: Collection[float]) -> Axis:
    """A calibrated scale is the user's own, so only its scores tell its range."""
    is_own = scale == "calibrated" and scores
    return value_axis(*((min(scores), max(scores)) if is_own else ACR_LIMITS))
