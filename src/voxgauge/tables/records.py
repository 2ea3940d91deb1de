"""Reads the rows of `voxgauge score`, as it wrote them or as a spreadsheet saved them again."""

import math
import re
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from voxgauge.errors import TableError
from voxgauge.evaluation.ratings import ACR_LIMITS
from voxgauge.result import EXPLANATIONS, SCALES, EventKind
from voxgauge.tables.reading import read_table
from voxgauge.tables.rows import CAUSE_COLUMNS, EVENT_COLUMNS

STATUSES = (*EXPLANATIONS, "error")
_NEEDED = ("file", "status", "mos", "scale", "model")
_NUMBERS = ("mos", "mos_low", "mos_high", "duration_s", "snr_db", "worst_start_s", "worst_end_s")
_HEADINGS = {
    name: (name,)
    for name in (
        *_NEEDED,
        *_NUMBERS,
        *EVENT_COLUMNS.values(),
        "channel",
        "cause",
        "message",
        "span",
    )
}
_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_GROUPED = re.compile(r"[1-9]\d{0,2}([,\s']\d{3})+(\.\d*)?")
_SWAP_MARKS = str.maketrans(",.", ".,")


class Record(NamedTuple):
    file: str
    channel: float | None
    status: str
    message: str
    scale: str = ""
    """This and the rest are only of a row that has a score."""
    model: str = ""
    cause: str | None = None
    events: Mapping[EventKind, int] = {}
    """A count for each kind that occurs."""
    mos: float = math.nan
    mos_low: float | None = None
    mos_high: float | None = None
    duration_s: float | None = None
    snr_db: float | None = None
    worst_start_s: float | None = None
    worst_end_s: float | None = None


def _word(cells: dict[str, str], name: str, choices: Collection[str]) -> str:
    if (word := cells[name].lower().replace(" ", "_")) not in choices:
        raise TableError(f"the {name} is {cells[name]!r}; it must be one of: {', '.join(choices)}")
    return sys.intern(word)


def _number(cells: dict[str, str], name: str, has_decimal_comma: bool) -> float | None:
    if (cell := cells.get(name, "")).lower() in _BLANKS:
        return None
    text = cell.translate(_SWAP_MARKS) if has_decimal_comma else cell
    try:
        value = float(text)
    except ValueError:
        value = float(re.sub(r"[^\d.]", "", text)) if _GROUPED.fullmatch(text) else math.nan
    if not abs(value) < 1e9:
        mark = "comma" if has_decimal_comma else "point"
        raise TableError(f"the {name} is {cell!r}, which is not a number with a decimal {mark}")
    return value


def _record(_: int, cells: dict[str, str]) -> Record | None:
    if cells.get("span", "").lower() in ("window", "event"):  # A pipe's "whole" row has them all.
        return None
    # No score reaches a thousand, so its comma is the decimal mark. One with no mark says nothing.
    marked = cells["mos"] + cells.get("mos_low", "") + cells.get("mos_high", "")
    if "," not in marked and "." not in marked:
        marked = "".join(cells.get(name, "") for name in ("channel", *_NUMBERS))
    comma = marked.rfind(",") > marked.rfind(".")
    status, message = _word(cells, "status", STATUSES), " ".join(cells.get("message", "").split())
    start = cells["file"], _number(cells, "channel", comma), status
    if message.lower() in _BLANKS:
        message = ""
    if status != "ok":
        return Record(*start, message)
    scale, model = _word(cells, "scale", SCALES), sys.intern(cells["model"])
    mos, *numbers = (_number(cells, name, comma) for name in _NUMBERS)
    if mos is None or not model:
        raise TableError(f"the status is ok, but the {'mos' if model else 'model'} is empty")
    if scale != "calibrated" and not ACR_LIMITS[0] <= mos <= ACR_LIMITS[1]:
        raise TableError(
            f"the mos is {cells['mos']!r}, outside the scale of 1 to 5; "
            "a spreadsheet may have misread its decimal point"
        )
    has_cause = cells.get("cause", "").lower() not in _BLANKS
    cause = _word(cells, "cause", CAUSE_COLUMNS) if has_cause else None
    events = {
        kind: int(count)
        for kind, name in EVENT_COLUMNS.items()
        if cells.get(name) != "0" and (count := _number(cells, name, comma))
    }
    return Record(*start, message, scale, model, cause, events, mos, *numbers)


def read_records(path: Path) -> list[Record]:
    records = list(filter(None, read_table(path, _HEADINGS, _NEEDED, _record)))
    if not records:
        raise TableError(f"{path}: it has only the windows of a pipe, and no row for the whole")
    return records
