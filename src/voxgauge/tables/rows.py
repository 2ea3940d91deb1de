"""Results as rows, one for each file and channel, with cells that are safe to show."""

import csv
import io
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any, ClassVar

from voxgauge.batch.outcome import Failure, Outcome
from voxgauge.catalogue import CAUSES, EVENTS, MEASURES
from voxgauge.result import EXPLANATIONS, CauseName, Event, EventKind, Finding, Result, Window

CAUSE_COLUMNS: dict[CauseName, str] = {name: f"cause_{name}" for name in CAUSES}
EVENT_COLUMNS: dict[EventKind, str] = {kind: f"events_{kind}" for kind in EVENTS}
EVENT_TIME_COLUMNS: dict[EventKind, str] = {kind: f"events_{kind}_s" for kind in EVENTS}
# The measures of format 1. Its columns keep their places, and all later ones come after them.
_FIRST_MEASURES = 7
_MEASURE_COLUMNS = [(name, float if entry.decimals else int) for name, entry in MEASURES.items()]
_TURN_COLUMNS = ("talk_over_s", "silence_s", "response_s")
_PACKET_COLUMNS = ("packets", "packets_lost", "packets_late")
_NETWORK_DECIMALS = {"jitter_ms": 2, "burst_ratio": 2, "emodel_mos": 2}

FORMAT_1_COLUMNS: dict[str, type] = {
    "file": str,
    "channel": int,
    "status": str,
    **dict.fromkeys(("mos", "mos_low", "mos_high"), float),
    **dict.fromkeys(("cause", "scale", "model"), str),
    **dict.fromkeys(("duration_s", "speech_s"), float),
    **dict(_MEASURE_COLUMNS[:_FIRST_MEASURES]),
    **dict.fromkeys(CAUSE_COLUMNS.values(), float),
    **dict.fromkeys(EVENT_COLUMNS.values(), int),
    **dict.fromkeys(("worst_start_s", "worst_end_s", "worst_mos"), float),
    "message": str,
    "channels": int,  # The rows of the recording, which shows whether a run wrote them all.
    "fingerprint": str,
}


class Row(SimpleNamespace):
    """It has an attribute for each of `COLUMNS`, in order. Those not given are None."""

    COLUMNS: ClassVar[dict[str, type]] = {
        **FORMAT_1_COLUMNS,
        "findings": str,  # Codes, separated by spaces.
        **dict.fromkeys(("sig", "bak"), float),
        **dict(_MEASURE_COLUMNS[_FIRST_MEASURES:]),
        **dict.fromkeys(EVENT_TIME_COLUMNS.values(), float),
        "call": str,
        **dict.fromkeys(_TURN_COLUMNS, float),
        **dict.fromkeys(("ssrc", "codec"), str),
        **dict.fromkeys(_PACKET_COLUMNS, int),
        **dict.fromkeys(_NETWORK_DECIMALS, float),
    }

    def __init__(self, **cells: Any) -> None:
        vars(self).update(dict.fromkeys(self.COLUMNS), message="")
        vars(self).update(cells)
        if len(vars(self)) != len(self.COLUMNS):
            raise TypeError(f"there are no columns {sorted(cells.keys() - self.COLUMNS)}")


class LiveRow(Row):
    """Of audio on a pipe. `span` is "window", "event", "finding", "whole", or "start" for a finding
    or a long event that has begun. Only windows and the whole have a status."""

    COLUMNS = Row.COLUMNS | {"span": str, "start_s": float, "end_s": float, "event": str}


def columns(kind: type[Row] = Row) -> list[str]:
    return list(kind.COLUMNS)


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits or None)


def _score_cells(part: Result | Window) -> dict[str, Any]:
    cells: dict[str, Any] = {
        "channel": part.channel,
        "status": part.status,
        "mos": _rounded(part.mos, 3),
        "mos_low": _rounded(part.interval and part.interval[0], 3),
        "mos_high": _rounded(part.interval and part.interval[1], 3),
        "cause": part.cause,
        "speech_s": round(part.speech_s, 2),
        "sig": _rounded(part.sig, 3),
        "bak": _rounded(part.bak, 3),
    }
    if part.causes:
        shares = {cause.name: round(cause.share, 2) for cause in part.causes}
        cells |= {column: shares.get(name, 0.0) for name, column in CAUSE_COLUMNS.items()}
    return cells


def _cells(r: Result) -> dict[str, Any]:
    cells = _score_cells(r) | {
        "scale": r.scale,
        "model": r.model,
        "duration_s": round(r.duration_s, 3),
        "findings": " ".join(dict.fromkeys(finding.code for finding in r.findings)),
        "message": r.message,
    }
    for name, entry in MEASURES.items():
        cells[name] = _rounded(getattr(r.measures, name), entry.decimals)
    for kind, total in r.event_totals.items():
        cells[EVENT_COLUMNS[kind]] = total.count
        cells[EVENT_TIME_COLUMNS[kind]] = round(total.total_s, 3)
    if r.worst:
        cells["worst_start_s"] = round(r.worst.start_s, 3)
        cells["worst_end_s"] = round(r.worst.end_s, 3)
        cells["worst_mos"] = round(r.worst.mos, 3)
    if r.call:
        cells["call"] = r.call.id
        cells |= {name: _rounded(getattr(r.call, name), 2) for name in _TURN_COLUMNS}
    if network := r.network:
        cells |= {"ssrc": f"0x{network.ssrc:08X}", "codec": network.codec}
        cells |= {name: getattr(network, name) for name in _PACKET_COLUMNS}
        cells |= {n: _rounded(getattr(network, n), d) for n, d in _NETWORK_DECIMALS.items()}
    return cells


def as_text(name: str) -> str:
    """A file's name with each byte that is not UTF-8 written as an escape, such as \\xe9."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def rows_of(outcome: Outcome) -> list[Row]:
    shared: dict[str, Any] = {"file": as_text(outcome.file), "fingerprint": outcome.fingerprint}
    if isinstance(outcome, Failure):
        return [Row(**shared, status=outcome.status, message=outcome.message)]
    return [Row(**shared, **_cells(r), channels=len(outcome.channels)) for r in outcome.channels]


def _times(part: Window | Event | Finding) -> dict[str, Any]:
    return {
        "duration_s": round(part.end_s - part.start_s, 3),
        "start_s": round(part.start_s, 3),
        "end_s": round(part.end_s, 3),
    }


def _notice_row(notice: Event | Finding, span: str, **shared: Any) -> LiveRow:
    if isinstance(notice, Event):
        return LiveRow(**shared, **_times(notice), span=span, event=notice.kind)
    return LiveRow(**shared, **_times(notice), span=span, findings=notice.code, message=notice.text)


def start_row(begun: Event | Finding, **shared: Any) -> LiveRow:
    return _notice_row(begun, "start", **shared)


def window_rows(window: Window, **shared: Any) -> list[LiveRow]:
    """The window's row, then one for each event that ended with it."""
    cells = shared | _score_cells(window) | _times(window)
    events = sorted(window.events, key=lambda event: event.start_s)
    return [
        LiveRow(**cells, message=EXPLANATIONS[window.status], span="window"),
        *(_notice_row(event, "event", channel=window.channel, **shared) for event in events),
    ]


def whole_rows(result: Result, **shared: Any) -> Iterator[LiveRow]:
    """A row for each finding, with its final times, and then one for each channel."""
    for finding in result.findings:
        yield _notice_row(finding, "finding", channel=finding.channel, **shared)
    for party in result.channels:
        cells = shared | _cells(party)
        yield LiveRow(**cells, span="whole", start_s=0.0, end_s=cells["duration_s"])


def printable(text: str) -> str:
    """With control characters escaped, so that a file's name cannot drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def csv_line(cells: Iterable[Any]) -> str:
    """The first cell may be a file's name."""
    file, *rest = cells
    # A spreadsheet would run such a name as a formula. After "./" it is the same path, as text.
    if file != "-" and (file.startswith(("=", "+", "-", "@")) or file[:1].isspace()):
        file = "./" + file
    # Some would also start a cell, and so a formula, at a semicolon or a tab that is not quoted.
    quote = ";" in file or "\t" in file
    line = io.StringIO()
    # The csv module quotes a carriage return only if it is part of the line terminator.
    csv.writer(
        line, lineterminator="\r\n", quoting=csv.QUOTE_NONNUMERIC if quote else csv.QUOTE_MINIMAL
    ).writerow([file, *rest])
    return line.getvalue()
