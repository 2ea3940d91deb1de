"""Results as rows, one for each file and channel, and the formats that they are written in."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any

from voxgauge.batch.outcome import Failure, Outcome
from voxgauge.result import EXPLANATIONS, Result, Window


@dataclass(frozen=True, kw_only=True)
class Row:
    """Its fields are the columns of every format, in order."""

    file: str
    channel: int | None = None
    status: str
    mos: float | None = None
    mos_low: float | None = None
    mos_high: float | None = None
    scale: str | None = None
    model: str | None = None
    duration_s: float | None = None
    speech_level_dbov: float | None = None
    activity: float | None = None
    message: str = ""
    channels: int | None = None
    """How many rows the file has, which shows whether an interrupted run wrote them all."""
    fingerprint: str | None = None


@dataclass(frozen=True, kw_only=True)
class LiveRow(Row):
    """Of audio on a pipe."""

    span: str
    """Either "window" or "whole"."""
    start_s: float
    end_s: float


def columns(kind: type[Row] = Row) -> list[str]:
    return [field.name for field in fields(kind)]


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _cells(r: Result) -> dict[str, Any]:
    return {
        "channel": r.channel,
        "status": r.status,
        "mos": _rounded(r.mos, 3),
        "mos_low": _rounded(r.interval and r.interval[0], 3),
        "mos_high": _rounded(r.interval and r.interval[1], 3),
        "scale": r.scale,
        "model": r.model,
        "duration_s": round(r.duration_s, 3),
        "speech_level_dbov": _rounded(r.measures.speech_level_dbov, 1),
        "activity": round(r.measures.activity, 2),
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


def window_row(window: Window, **shared: Any) -> LiveRow:
    return LiveRow(
        **shared,
        status=window.status,
        mos=_rounded(window.mos, 3),
        duration_s=round(window.end_s - window.start_s, 3),
        message=EXPLANATIONS[window.status],
        span="window",
        start_s=round(window.start_s, 3),
        end_s=round(window.end_s, 3),
    )


def whole_row(result: Result, **shared: Any) -> LiveRow:
    cells = _cells(result)
    return LiveRow(**shared | cells, span="whole", start_s=0.0, end_s=cells["duration_s"])


def printable(text: str) -> str:
    """With control characters escaped, so that a file's name cannot drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


# For people. The file comes last, so that columns line up before all names are known.
_table_cells = "{:>4}  {:<12}  {:<10}  {:<10}  {:>7}  {}\n".format


def _table_header(names: list[str]) -> str:
    last = "span" if "span" in names else "file"
    return _table_cells("MOS", "90% interval", "scale", "status", "channel", last)


def _table_line(row: Row) -> str:
    what = row.file
    if isinstance(row, LiveRow):
        what = f"{row.span} {row.start_s:.1f} to {row.end_s:.1f} s"
    return _table_cells(
        "-" if row.mos is None else f"{row.mos:.2f}",
        "-" if row.mos_low is None else f"{row.mos_low:.1f} to {row.mos_high:.1f}",
        row.scale or "-",
        row.status,
        "-" if row.channel is None else row.channel,
        printable(f"{what}: {row.message}" if row.message else what),
    )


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


def _csv_row(row: Row) -> str:
    return csv_line(vars(row).values())


def _no_header(_: list[str]) -> str:
    return ""


def _json_line(row: Row) -> str:
    return json.dumps(vars(row)) + "\n"


@dataclass(frozen=True)
class Format:
    name: str
    _header: Callable[[list[str]], str]
    _line: Callable[[Row], str]

    def header(self, kind: type[Row] = Row) -> bytes:
        return self._header(columns(kind)).encode()

    def lines(self, rows: Iterable[Row]) -> bytes:
        return "".join(map(self._line, rows)).encode(errors="backslashreplace")


FORMATS = {
    form.name: form
    for form in (
        Format("table", _table_header, _table_line),
        Format("csv", csv_line, _csv_row),
        Format("jsonl", _no_header, _json_line),
    )
}
