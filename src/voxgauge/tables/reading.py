"""Reads a table as people and spreadsheets save it."""

import csv
import io
import itertools
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from voxgauge.errors import TableError

MAX_TABLE_BYTES = 256 << 20
MAX_TITLE_LINES = 100
SEPARATORS = ",;\t|"

T = TypeVar("T")
Line = tuple[int, list[str]]  # Its number, and its cells.
Headings = Mapping[str, Collection[str]]  # For each column, the headings that it may have.


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise TableError(f"it is over {MAX_TABLE_BYTES >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise TableError(error.strerror) from error


def _text(data: bytes) -> Iterator[str]:
    """A line at a time, since the whole would take several times the memory."""
    try:
        yield from io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise TableError("it is not UTF-8 text; save it as CSV UTF-8") from error


def _lines(data: bytes, separator: str) -> Iterator[Line]:
    """The lines that hold anything."""
    # A quote left open would swallow the rest of the table in silence, and this last line with it.
    end = "\n\0"
    reader = csv.reader(
        itertools.chain(_text(data), end), delimiter=separator, skipinitialspace=True
    )
    number = 0
    try:
        for cells in reader:
            if cells == ["\0"]:
                continue
            if cells and cells[-1].endswith(end):
                raise TableError(f"line {number + 1}: a quote is opened and never closed")
            number = reader.line_num
            if any(stripped := [cell.strip() for cell in cells]):
                yield number, stripped
    except csv.Error as error:
        raise TableError(f"line {reader.line_num}: {error}") from error


def _word(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()


def _places(cells: list[str], headings: Headings) -> dict[str, list[int]]:
    return {
        name: [i for i, cell in enumerate(cells) if _word(cell) in map(_word, known)]
        for name, known in headings.items()
    }


def _listed(names: Collection[str]) -> str:
    *most, last = map(repr, names)
    return f"the columns {', '.join(most)} and {last}" if most else f"the column {last}"


def _find_header(
    data: bytes, headings: Headings, needed: Collection[str]
) -> tuple[Line, Iterator[Line]]:
    """The first line that, under some separator, names the needed columns; and the lines below."""
    for separator in SEPARATORS:
        lines = _lines(data, separator)
        for _, line in zip(range(MAX_TITLE_LINES), lines, strict=False):
            places = _places(line[1], headings)
            if all(places[name] for name in needed):
                return line, lines
    raise TableError(f"found no header line with {_listed(needed)}")


def _rows(
    data: bytes,
    headings: Headings,
    needed: Collection[str],
    parse: Callable[[int, dict[str, str]], T],
) -> list[T]:
    (header_number, header), lines = _find_header(data, headings, needed)
    found = _places(header, headings)
    for name, places in found.items():
        if len(places) > 1:
            rivals = " and ".join(repr(header[i]) for i in places)
            raise TableError(f"line {header_number}: {rivals} could each be the {name}; rename one")
    width = max(i for i, cell in enumerate(header) if cell) + 1
    present = [(name, places[0]) for name, places in found.items() if places]
    rows = []
    for number, cells in lines:
        if cells == header:  # Left by joining two tables.
            continue
        try:
            if any(cells[width:]):
                raise TableError(
                    f"it has {len(cells)} cells but the header has {width}; "
                    "quote any cell that holds the separator, such as a decimal comma"
                )
            cells += [""] * (width - len(cells))
            rows.append(parse(number, {name: cells[place] for name, place in present}))
        except TableError as error:
            raise TableError(f"line {number}: {error}") from None
    if not rows:
        raise TableError("it has no rows below its header")
    return rows


def _json_rows(
    data: bytes,
    headings: Headings,
    needed: Collection[str],
    parse: Callable[[int, dict[str, str]], T],
) -> list[T]:
    rows = []
    for number, line in enumerate(_text(data), 1):
        try:
            if line.strip():
                cells = json.loads(line)
                if not isinstance(cells, dict) or not all(name in cells for name in needed):
                    raise TableError(f"it does not have {_listed(needed)}")
                known = {
                    name: str(v).strip() for name in headings if (v := cells.get(name)) is not None
                }
                rows.append(parse(number, dict.fromkeys(headings, "") | known))
        except (ValueError, RecursionError):
            raise TableError(f"line {number}: it is not one whole JSON object") from None
        except TableError as error:
            raise TableError(f"line {number}: {error}") from None
    return rows


def read_table(
    path: Path,
    headings: Headings,
    needed: Collection[str],
    parse: Callable[[int, dict[str, str]], T],
) -> list[T]:
    """`parse` of each row's line number and its cells by column. Errors name the file and line.

    The table is separated values, or JSON Lines whose keys are the columns' own names.
    """
    try:
        data = _read_bytes(path)
        first = next(filter(str.strip, _text(data)), "")
        read = _json_rows if re.match(r'\s*\{\s*"', first) else _rows
        return read(data, headings, needed, parse)
    except TableError as error:
        raise TableError(f"{path}: {error}") from None
