"""Decides which calls `--min-mos` and `--fail-on` name."""

from collections.abc import Iterator
from typing import NamedTuple

from voxgauge.batch.marks import CallMarks
from voxgauge.tables.rows import as_text, printable


class Alerts(NamedTuple):
    min_mos: float | None = None
    codes: frozenset[str] = frozenset()
    """Of findings, and of kinds of event."""

    def _reasons(self, marks: CallMarks) -> Iterator[str]:
        for channel, mark in enumerate(marks.channels):
            reasons = [code for code in mark.codes if code in self.codes]
            if self.min_mos is not None and mark.mos is not None and mark.mos < self.min_mos:
                reasons.insert(0, f"MOS {mark.mos:g} is under {self.min_mos:g}")
            if reasons:
                yield ", ".join(reasons) + f" on channel {channel}" * (len(marks.channels) > 1)
        # A build that gives only silence must not pass a gate.
        if self.min_mos is not None and all(mark.mos is None for mark in marks.channels):
            yield f"no score ({', '.join(dict.fromkeys(mark.status for mark in marks.channels))})"

    def about(self, marks: CallMarks) -> str | None:
        """A line that names the call and says why, if it raises an alert."""
        if marks.has_failed or not (reasons := "; ".join(self._reasons(marks))):
            return None
        call = f", call {marks.call}" if marks.call else ""
        return printable(f"{as_text(marks.file)}{call}: {reasons}")
