"""The core's table of measures, events, causes and findings, each by name and in its order."""

from typing import NamedTuple

from voxgauge import _core
from voxgauge._core import CAUSES, EVENTS, FINDINGS

__all__ = ["CAUSES", "EVENTS", "FINDINGS", "MEASURES", "Measure"]


class Measure(NamedTuple):
    decimals: int
    """In a row."""
    label: str
    unit: str
    factor: float
    """From the measure's value to its unit."""
    shown_decimals: int

    def words(self, value: float) -> str:
        """The value for people, with its unit."""
        space = " " if self.unit.isalpha() else ""
        return f"{value * self.factor:.{self.shown_decimals}f}{space}{self.unit}"


MEASURES = {name: Measure(**entry) for name, entry in _core.MEASURES.items()}
