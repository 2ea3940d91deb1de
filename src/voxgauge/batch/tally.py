"""Counts a batch's rows, for its closing summary."""

from collections import Counter
from collections.abc import Sequence

Marks = Sequence[tuple[str, float | None]]  # The status and the MOS in each of a file's rows.


class Tally:
    def __init__(self) -> None:
        self.files = 0
        self.statuses: Counter[str] = Counter()
        self._mos_sum = 0.0

    def add(self, marks: Marks) -> None:
        self.files += 1
        for status, mos in marks:
            self.statuses[status] += 1
            self._mos_sum += mos or 0

    def __str__(self) -> str:
        """Rows with no score are counted apart, and are no part of the mean."""
        counts = ", ".join(f"{n:,} {status}" for status, n in self.statuses.most_common())
        rated = self.statuses["ok"]
        mean = f"; mean MOS {self._mos_sum / rated:.2f}" if rated else ""
        if not self.files:
            return "0 files"
        rows = counted(self.statuses.total(), "row")
        return f"{counted(self.files, 'file')}, {rows}: {counts}{mean}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
