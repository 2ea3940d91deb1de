"""Reads back the rows that an earlier run wrote, which may have been stopped at any byte."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from voxgauge.batch.tally import Marks
from voxgauge.errors import TableError
from voxgauge.result import EXPLANATIONS
from voxgauge.tables.formats import JSON_START, Format
from voxgauge.tables.rows import columns

MAX_LINE_BYTES = 1 << 20

Span = tuple[int, int]  # Of bytes: the first, and the one after the last.
_Cells = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """All the rows of one file."""

    file: str
    fingerprint: str
    marks: Marks
    span: Span


class _Lines:
    """The whole lines of a file. A last one with no end was torn, and is left out."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.number, self.end, self.is_spent = 0, 0, False

    def __iter__(self) -> Iterator[str]:
        while (line := self._file.readline(MAX_LINE_BYTES)).endswith(b"\n"):
            self.number += 1
            self.end += len(line)
            yield line.decode()
        self.number += 1
        if len(line) == MAX_LINE_BYTES:
            raise ValueError
        self.is_spent = True


def _csv_rows(lines: _Lines) -> Iterator[_Cells]:
    reader, names = csv.reader(lines, strict=True), columns()
    try:
        next(reader)
        for cells in reader:
            yield dict(zip(names, cells, strict=True)) if "".join(cells).strip() else {}
    except csv.Error:
        if not lines.is_spent:  # Else it was torn at a line break inside a file's name.
            raise ValueError from None


def _json_rows(lines: _Lines) -> Iterator[_Cells]:
    names = set(columns())
    for line in lines:
        cells = json.loads(line) if line.strip() else {}
        if not isinstance(cells, dict) or (cells and cells.keys() != names):
            raise ValueError
        yield cells


def _mark(cells: _Cells) -> tuple[str, float | None]:
    status, mos = cells["status"], None if cells["mos"] in ("", None) else float(cells["mos"])
    if status not in (*EXPLANATIONS, "error") or (status == "ok") == (mos is None):
        raise ValueError
    if not (isinstance(cells["file"], str) and isinstance(cells["fingerprint"], str)):
        raise ValueError
    return status, mos


def _entries(rows: Iterator[_Cells], lines: _Lines, start: int) -> Iterator[Entry]:
    marks: list[tuple[str, float | None]] = []
    first, key = start, ("", "")
    for cells in rows:
        if cells:
            mark = _mark(cells)
            channel, own_key = int(cells["channel"] or 0), (cells["file"], cells["fingerprint"])
            if channel == 0:
                first, key, marks = start, own_key, []
            if (own_key, channel) == (key, len(marks)):
                marks.append(mark)
                if len(marks) == int(cells["channels"] or 1):
                    yield Entry(*key, marks, (first, lines.end))
        start = lines.end


def read_entries(file: BinaryIO, form: Format) -> Iterator[Entry]:
    """Each file that has all its rows. Raises TableError if anything else wrote or changed them."""
    opening = form.header() or JSON_START
    file.seek(0)
    if not opening.startswith(head := file.read(len(opening))):
        raise TableError(
            f"it does not begin as this version's {form.name} output does; "
            "it may be in another format, or have been saved by another program"
        )
    if head != opening:
        return
    file.seek(0)
    lines = _Lines(file)
    rows = _csv_rows(lines) if form.name == "csv" else _json_rows(lines)
    try:
        yield from _entries(rows, lines, len(form.header()))
    except (ValueError, TypeError, RecursionError):
        raise TableError(f"line {lines.number} is not a row as voxgauge writes them") from None
