"""Reads a table as people and spreadsheets save it."""

import csv
import io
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


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise TableError(f"it is over {MAX_TABLE_BYTES >> 20} MB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise TableError(error.strerror) from error
    except UnicodeDecodeError as error:
        raise TableError("it is not UTF-8 text; save it as CSV UTF-8") from error


def _lines(text: str, separator: str) -> Iterator[Line]:
    """The lines that hold anything."""
    # A quote left open would swallow the rest of the table in silence, and this last line with it.
    end = "\n\0"
    reader = csv.reader(io.StringIO(text + end), delimiter=separator, skipinitialspace=True)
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


def _find_header(
    text: str, headings: Headings, needed: Collection[str]
) -> tuple[Line, Iterator[Line]]:
    """The first line that, under some separator, names the needed columns; and the lines below."""
    for separator in SEPARATORS:
        lines = _lines(text, separator)
        for _, line in zip(range(MAX_TITLE_LINES), lines, strict=False):
            places = _places(line[1], headings)
            if all(places[name] for name in needed):
                return line, lines
    raise TableError(f"found no header line with the columns {' and '.join(map(repr, needed))}")


def _rows(
    text: str,
    headings: Headings,
    needed: Collection[str],
    parse: Callable[[int, dict[str, str]], T],
) -> list[T]:
    (header_number, header), lines = _find_header(text, headings, needed)
    found = _places(header, headings)
    for name, places in found.items():
        if len(places) > 1:
            rivals = " and ".join(repr(header[i]) for i in places)
            raise TableError(f"line {header_number}: {rivals} could each be the {name}; rename one")
    width = max(i for i, cell in enumerate(header) if cell) + 1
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
            rows.append(parse(number, {name: cells[p[0]] for name, p in found.items() if p}))
        except TableError as error:
            raise TableError(f"line {number}: {error}") from None
    if not rows:
        raise TableError("it has no rows below its header")
    return rows


def read_table(
    path: Path,
    headings: Headings,
    needed: Collection[str],
    parse: Callable[[int, dict[str, str]], T],
) -> list[T]:
    """`parse` of each row's line number and its cells by column. Errors name the file and line."""
    try:
        return _rows(_read_text(path), headings, needed, parse)
    except TableError as error:
        raise TableError(f"{path}: {error}") from None
