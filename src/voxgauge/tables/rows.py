"""Results as rows, one for each file and channel, with cells that are safe to show."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, get_args

from voxgauge.batch.outcome import Failure, Outcome
from voxgauge.result import EXPLANATIONS, CauseName, Event, EventKind, Result, Window

CAUSE_COLUMNS: dict[CauseName, str] = {name: f"cause_{name}" for name in get_args(CauseName)}
EVENT_COLUMNS: dict[EventKind, str] = {kind: f"events_{kind}" for kind in get_args(EventKind)}


@dataclass(frozen=True, kw_only=True)
class Row:
    """Its fields are the columns of every format, in order."""

    file: str
    channel: int | None = None
    status: str | None
    """None only for an event on a pipe."""
    mos: float | None = None
    mos_low: float | None = None
    mos_high: float | None = None
    cause: str | None = None
    scale: str | None = None
    model: str | None = None
    duration_s: float | None = None
    speech_s: float | None = None
    speech_level_dbov: float | None = None
    activity: float | None = None
    noise_level_dbov: float | None = None
    snr_db: float | None = None
    bandwidth_hz: int | None = None
    clipped_share: float | None = None
    srmr: float | None = None
    cause_noise: float | None = None
    cause_interruptions: float | None = None
    cause_distortion: float | None = None
    cause_echo: float | None = None
    cause_bandwidth: float | None = None
    events_mute: int | None = None
    events_dead_air: int | None = None
    events_concealed_loss: int | None = None
    events_clipping: int | None = None
    events_tone: int | None = None
    events_music: int | None = None
    worst_start_s: float | None = None
    worst_end_s: float | None = None
    worst_mos: float | None = None
    message: str = ""
    channels: int | None = None
    """How many rows the file has, which shows whether an interrupted run wrote them all."""
    fingerprint: str | None = None


@dataclass(frozen=True, kw_only=True)
class LiveRow(Row):
    """Of audio on a pipe."""

    span: str
    """One of "window", "event" and "whole"."""
    start_s: float
    end_s: float
    event: str | None = None


def columns(kind: type[Row] = Row) -> list[str]:
    return [field.name for field in fields(kind)]


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _score_cells(part: Result | Window) -> dict[str, Any]:
    cells: dict[str, Any] = {
        "status": part.status,
        "mos": _rounded(part.mos, 3),
        "mos_low": _rounded(part.interval and part.interval[0], 3),
        "mos_high": _rounded(part.interval and part.interval[1], 3),
        "speech_s": round(part.speech_s, 2),
    }
    if part.causes:
        shares = {cause.name: round(cause.share, 2) for cause in part.causes}
        cells["cause"] = part.causes[0].name
        cells |= {column: shares.get(name, 0.0) for name, column in CAUSE_COLUMNS.items()}
    return cells


def _cells(r: Result, events: Counter[EventKind] | None = None) -> dict[str, Any]:
    if events is None:
        events = Counter(event.kind for event in r.events)
    m = r.measures
    return {
        **_score_cells(r),
        "channel": r.channel,
        "scale": r.scale,
        "model": r.model,
        "duration_s": round(r.duration_s, 3),
        "speech_level_dbov": _rounded(m.speech_level_dbov, 1),
        "activity": round(m.activity, 2),
        "noise_level_dbov": _rounded(m.noise_level_dbov, 1),
        "snr_db": _rounded(m.snr_db, 1),
        "bandwidth_hz": None if m.bandwidth_hz is None else round(m.bandwidth_hz),
        "clipped_share": _rounded(m.clipped_share, 4),
        "srmr": _rounded(m.srmr, 2),
        **{column: events[kind] for kind, column in EVENT_COLUMNS.items()},
        "worst_start_s": _rounded(r.worst.start_s if r.worst else None, 3),
        "worst_end_s": _rounded(r.worst.end_s if r.worst else None, 3),
        "worst_mos": _rounded(r.worst.mos if r.worst else None, 3),
        "message": r.message,
    }


def as_text(name: str) -> str:
    """A file's name with each byte that is not UTF-8 written as an escape, such as \\xe9."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def rows_of(outcome: Outcome) -> list[Row]:
    shared: dict[str, Any] = {"file": as_text(outcome.file), "fingerprint": outcome.fingerprint}
    if isinstance(outcome, Failure):
        return [Row(**shared, status=outcome.status, message=outcome.message)]
    return [Row(**shared, **_cells(r), channels=len(outcome.channels)) for r in outcome.channels]


def _times(part: Window | Event) -> dict[str, Any]:
    return {
        "duration_s": round(part.end_s - part.start_s, 3),
        "start_s": round(part.start_s, 3),
        "end_s": round(part.end_s, 3),
    }


def window_rows(window: Window, **shared: Any) -> list[LiveRow]:
    """The window's row, then one for each event that ended with it."""
    cells = shared | _score_cells(window) | _times(window)
    return [
        LiveRow(**cells, message=EXPLANATIONS[window.status], span="window"),
        *(
            LiveRow(**shared, **_times(event), status=None, span="event", event=event.kind)
            for event in sorted(window.events, key=lambda event: event.start_s)
        ),
    ]


def whole_row(result: Result, events: Counter[EventKind], **shared: Any) -> LiveRow:
    """`events` counts them all, since a stream that forgets its windows has only the last."""
    cells = _cells(result, events)
    return LiveRow(**shared | cells, span="whole", start_s=0.0, end_s=cells["duration_s"])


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
