"""Results as rows, one for each recording and channel, with cells that are safe to show."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import cache
from types import SimpleNamespace
from typing import Any, ClassVar

from voxgauge.batch.outcome import Failure, Outcome
from voxgauge.engine.catalogue import CAUSES, EVENTS, MEASURES
from voxgauge.result import EXPLANATIONS, CauseName, Event, EventKind, Finding, Result, Window

CAUSE_COLUMNS: dict[CauseName, str] = {name: f"cause_{name}" for name in CAUSES}
EVENT_COLUMNS: dict[EventKind, str] = {kind: f"events_{kind}" for kind in EVENTS}
EVENT_TIME_COLUMNS: dict[EventKind, str] = {kind: f"events_{kind}_s" for kind in EVENTS}
# The measures of format 1. Its columns keep their places, and all later ones come after them.
_FIRST_MEASURES = 7
_MEASURE_COLUMNS = [(name, float if entry.decimals else int) for name, entry in MEASURES.items()]
MOS_DECIMALS = 3
_FORMULA_STARTS = ("=", "+", "-", "@")
# Some spreadsheets also start a cell at a semicolon or a tab that is not quoted. Messages are
# joined by a semicolon and a space, and a word after those is no formula.
_INNER_FORMULA = re.compile(r";(?! \w)|\t")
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
        **dict.fromkeys(("caller", "callee"), str),
    }

    def __init__(self, **cells: Any) -> None:
        vars(self).update(_empty_cells(type(self)))  # type: ignore[arg-type]
        vars(self).update(cells)
        if len(vars(self)) != len(self.COLUMNS):
            raise TypeError(f"there are no columns {sorted(cells.keys() - self.COLUMNS)}")


class LiveRow(Row):
    """Of a pipe, or with `--detail`. `span` is "window", "event", "finding", "whole", or "start"
    for a finding or a long event that has begun. Only windows and the whole have a status."""

    COLUMNS = Row.COLUMNS | {"span": str, "start_s": float, "end_s": float, "event": str}


@cache
def _empty_cells(kind: type[Row]) -> dict[str, Any]:
    return dict.fromkeys(kind.COLUMNS) | {"message": ""}


def columns(kind: type[Row] = Row) -> list[str]:
    return list(kind.COLUMNS)


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits or None)


def _score_cells(part: Result | Window) -> dict[str, Any]:
    cells: dict[str, Any] = {
        "channel": part.channel,
        "status": part.status,
        "mos": _rounded(part.mos, MOS_DECIMALS),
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
        if (value := getattr(r.measures, name)) is not None:
            cells[name] = _rounded(value, entry.decimals)
    for kind, total in r.event_totals.items():
        cells[EVENT_COLUMNS[kind]] = total.count
        cells[EVENT_TIME_COLUMNS[kind]] = round(total.total_s, 3)
    if r.worst:
        cells["worst_start_s"] = round(r.worst.start_s, 3)
        cells["worst_end_s"] = round(r.worst.end_s, 3)
        cells["worst_mos"] = round(r.worst.mos, 3)
    if r.call:
        cells |= {"call": r.call.id, "caller": r.call.caller, "callee": r.call.callee}
        cells |= {name: _rounded(getattr(r.call, name), 2) for name in _TURN_COLUMNS}
    if network := r.network:
        cells |= {"ssrc": f"0x{network.ssrc:08X}", "codec": network.codec}
        cells |= {name: getattr(network, name) for name in _PACKET_COLUMNS}
        cells |= {n: _rounded(getattr(network, n), d) for n, d in _NETWORK_DECIMALS.items()}
    return cells


def as_text(name: str) -> str:
    """A file's name with each byte that is not UTF-8 written as an escape, such as \\xe9."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _file_cells(outcome: Outcome, channel: int | None = None) -> dict[str, Any]:
    file = outcome.legs[channel or 0] if outcome.legs else outcome.file
    return {"file": as_text(file), "fingerprint": outcome.fingerprint}


def rows_of(outcome: Outcome) -> list[Row]:
    if isinstance(outcome, Failure):
        return [Row(**_file_cells(outcome), status=outcome.status, message=outcome.message)]
    return [
        Row(**_file_cells(outcome, r.channel), **_cells(r), channels=len(outcome.channels))
        for r in outcome.channels
    ]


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


def detail_rows_of(outcome: Outcome) -> list[LiveRow]:
    """As a pipe gives them, but for those that only tell of a start."""
    if isinstance(outcome, Failure):
        return [LiveRow(**vars(row), span="whole") for row in rows_of(outcome)]
    shared: dict[str, Any] = {
        "scale": outcome.scale,
        "model": outcome.model,
        "channels": len(outcome.channels),
        "call": outcome.call.id if outcome.call else None,
    }
    windows = [window for party in outcome.channels for window in party.windows]
    windows.sort(key=lambda window: window.start_s)
    rows = [row for window in windows for row in window_rows(window, **shared)]
    rows += whole_rows(outcome, **shared)
    for row in rows:
        vars(row).update(_file_cells(outcome, row.channel))
    return rows


def printable(text: str) -> str:
    """With control characters escaped, so that a file's name cannot drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _is_formula(text: str) -> bool:
    """Whether a spreadsheet might run it."""
    return text.startswith(_FORMULA_STARTS) or text[:1].isspace()


def csv_line(cells: Iterable[Any]) -> str:
    """The first cell may be a file's name."""
    safe, must_quote = list(cells), False
    for place, cell in enumerate(safe):
        if cell and isinstance(cell, str):
            # After "./" a name is the same path. Other text, such as a call's id, gets a quote.
            if cell != "-" and _is_formula(cell):
                safe[place] = ("'" if place else "./") + cell
            must_quote = must_quote or bool(_INNER_FORMULA.search(cell))
    line = io.StringIO()
    # The csv module quotes a carriage return only if it is part of the line terminator.
    quoting: Any = csv.QUOTE_NONNUMERIC if must_quote else csv.QUOTE_MINIMAL
    csv.writer(line, lineterminator="\r\n", quoting=quoting).writerow(safe)
    return line.getvalue()
