"""Reads back the rows that an earlier run wrote, which may have been stopped at any byte."""

import csv
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

from voxgauge.batch.fingerprint import Fingerprint
from voxgauge.batch.marks import CallMarks, Mark
from voxgauge.errors import TableError
from voxgauge.tables.formats import JSON_START, Format
from voxgauge.tables.rows import FORMAT_1_COLUMNS, LiveRow, Row, columns

MAX_LINE_BYTES = 1 << 20

Span = tuple[int, int]  # Of bytes: the first, and the one after the last.
_Cells = dict[str, Any]


class EarlierReleaseError(TableError):
    """The table is sound, but cannot be continued."""


@dataclass(frozen=True)
class Entry:
    """All the rows of one file."""

    file: str
    fingerprint: Fingerprint
    calls: list[CallMarks]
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


def _csv_rows(lines: _Lines, names: list[str]) -> Iterator[_Cells]:
    reader = csv.reader(lines, strict=True)
    try:
        next(reader)
        for cells in reader:
            yield dict(zip(names, cells, strict=True)) if "".join(cells).strip() else {}
    except csv.Error:
        if not lines.is_spent:  # Else it was torn at a line break inside a file's name.
            raise ValueError from None


def _json_rows(lines: _Lines, names: list[str]) -> Iterator[_Cells]:
    keys = set(names)
    for line in lines:
        cells = json.loads(line) if line.strip() else {}
        if not isinstance(cells, dict) or (cells and cells.keys() != keys):
            raise ValueError
        yield cells


def _entries(rows: Iterator[_Cells], lines: _Lines, start: int) -> Iterator[Entry]:
    """A file is whole when its calls, and the channels of each, have all come in order."""
    calls: list[CallMarks] = []
    channels: list[Mark] = []
    first, key, name = start, None, ""
    for cells in rows:
        row_start, start = start, lines.end
        if not cells:
            continue
        if not (isinstance(cells["file"], str) and isinstance(cells["fingerprint"], str)):
            raise ValueError
        fingerprint = Fingerprint.parse(cells["fingerprint"])
        if key != (own_key := fingerprint._replace(part="")):
            first, key, calls, channels = row_start, own_key, [], []
        if cells.get("span", "whole") != "whole":
            continue
        mark = Mark.of_cells(cells)
        if (fingerprint.call_number - 1, int(cells["channel"] or 0)) != (len(calls), len(channels)):
            key = None
            continue
        if not channels:  # The legs of a pair have a name each, and the first stands for both.
            name = cells["file"]
        channels.append(mark)
        if len(channels) == int(cells["channels"] or 1):
            calls.append(CallMarks(name, cells["call"], channels, fingerprint.ends_file))
            channels = []
            if fingerprint.ends_file:
                yield Entry(calls[0].file, own_key, calls, (first, lines.end))
                key = None


def _check_columns(first_line: bytes, form: Format, kind: type[Row]) -> None:
    """Explains a table that voxgauge wrote, but not in this way."""
    names: Iterable[Any] = first_line.decode(errors="replace").strip().split(",")
    if form.name == "jsonl" and first_line.startswith(JSON_START):
        with suppress(ValueError, RecursionError):
            names = json.loads(first_line)
    if not first_line.endswith(b"\n") or (names := list(names)) == columns(kind):
        return
    if names in (columns(Row), columns(LiveRow)):
        raise TableError(f"it was written {'without' if kind is LiveRow else 'with'} --detail")
    if names == list(FORMAT_1_COLUMNS):
        raise EarlierReleaseError(
            "an earlier release wrote it, whose scores do not compare with this one's; "
            "it is unchanged, and `report` and `compare` still read it"
        )


def read_entries(file: BinaryIO, form: Format, kind: type[Row]) -> Iterator[Entry]:
    """Each file that has all its rows. Raises TableError if anything else wrote or changed them."""
    header = form.header(kind)
    opening = header or JSON_START
    file.seek(0)
    _check_columns(first_line := file.readline(MAX_LINE_BYTES), form, kind)
    if not opening.startswith(head := first_line[: len(opening)]):
        raise TableError(
            f"it does not begin as this version's {form.name} output does; "
            "it may be in another format, or have been saved by another program"
        )
    if head != opening:
        return
    file.seek(0)
    lines = _Lines(file)
    rows = (_csv_rows if form.name == "csv" else _json_rows)(lines, columns(kind))
    try:
        yield from _entries(rows, lines, len(header))
    except (ValueError, TypeError, RecursionError):
        raise TableError(f"line {lines.number} is not a row as voxgauge writes them") from None
