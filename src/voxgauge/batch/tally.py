"""Counts a batch's rows and keeps its alerts, for its closing summary."""

from collections import Counter

from voxgauge.batch.alerts import Alerts
from voxgauge.batch.marks import CallMarks


class Tally:
    def __init__(self, alerts: Alerts | None = None) -> None:
        self.files = self.failed_files = self.calls = 0
        self.statuses: Counter[str] = Counter()
        self.alerts: list[str] = []
        self._rules, self._mos_sum, self._has_file_failed = alerts, 0.0, False

    def add(self, marks: CallMarks) -> None:
        self.calls += not marks.has_failed
        self._has_file_failed |= marks.has_failed
        if marks.ends_file:
            self.files += 1
            self.failed_files += self._has_file_failed
            self._has_file_failed = False
        for mark in marks.channels:
            self.statuses[mark.status] += 1
            self._mos_sum += mark.mos or 0
        if self._rules and (alert := self._rules.about(marks)):
            self.alerts.append(alert)

    def summary(self, noun: str = "file") -> str:
        """Rows with no score are counted apart, and are no part of the mean."""
        inputs = counted(self.files, noun)
        if not self.files:
            return inputs
        if self.calls > self.files - self.failed_files:
            inputs += f", {counted(self.calls, 'call')}"
        counts = ", ".join(f"{n:,} {status}" for status, n in self.statuses.most_common())
        rated = self.statuses["ok"]
        mean = f"; mean MOS {self._mos_sum / rated:.2f}" if rated else ""
        return f"{inputs}, {counted(self.statuses.total(), 'row')}: {counts}{mean}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
