"""The little of a call's rows that the summary and the alerts need."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from voxgauge.batch.outcome import Failure
from voxgauge.result import EXPLANATIONS, Result
from voxgauge.tables.rows import EVENT_COLUMNS, MOS_DECIMALS


class Mark(NamedTuple):
    """Of one channel. A fresh result and its row give the same, so resuming changes no alert."""

    status: str
    mos: float | None = None
    codes: tuple[str, ...] = ()
    """Of its findings, and of the kinds of event that it has."""

    @classmethod
    def of_result(cls, party: Result) -> "Mark":
        findings = dict.fromkeys(finding.code for finding in party.findings)
        events = (kind for kind, total in party.event_totals.items() if total.count)
        return cls(party.status, party.mos and round(party.mos, MOS_DECIMALS), (*findings, *events))

    @classmethod
    def of_cells(cls, cells: Mapping[str, Any]) -> "Mark":
        """Raises ValueError or TypeError if they are not as voxgauge writes them."""
        status, mos = cells["status"], None if cells["mos"] in ("", None) else float(cells["mos"])
        if status not in (*EXPLANATIONS, "error") or (status == "ok") == (mos is None):
            raise ValueError
        events = (kind for kind, column in EVENT_COLUMNS.items() if int(cells[column] or 0))
        return cls(status, mos, (*str.split(cells["findings"] or ""), *events))


class CallMarks(NamedTuple):
    """Of one recording."""

    file: str
    call: str | None
    channels: list[Mark]
    ends_file: bool = True

    @classmethod
    def of(cls, result: Result | Failure, file: str, ends_file: bool = True) -> "CallMarks":
        channels = [Mark.of_result(party) for party in result.channels] or [Mark(result.status)]
        return cls(file, result.call.id if result.call else None, channels, ends_file)

    @property
    def has_failed(self) -> bool:
        return self.channels[0].status == "error"
