"""Reads a listening test's table of ratings, as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from voxgauge.errors import TableError

MAX_TABLE_BYTES = 256 << 20
SEPARATORS = ",;\t|"
# column: its accepted headings, in lower case and without punctuation
HEADINGS = {
    "file": ("file", "filename", "filepath", "path"),
    "mos": ("mos",),
    "condition": ("condition",),
}

Line = tuple[int, list[str]]  # Its number, and its cells.


@dataclass(frozen=True)
class Rating:
    file: Path
    mos: float
    condition: str | None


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


def _columns_in(cells: list[str]) -> dict[str, list[int]]:
    words = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
    return {
        name: [i for i, w in enumerate(words) if w in known] for name, known in HEADINGS.items()
    }


def _find_header(text: str) -> tuple[Line, Iterator[Line]]:
    """The first line that, under some separator, names the needed columns; and the lines below."""
    for separator in SEPARATORS:
        lines = _lines(text, separator)
        for _, line in zip(range(100), lines, strict=False):
            columns = _columns_in(line[1])
            if columns["file"] and columns["mos"]:
                return line, lines
    raise TableError("found no header line with the columns 'file' and 'mos'")


def _parse_mos(cell: str) -> float:
    # No MOS reaches a thousand, so a comma can only be a decimal mark.
    try:
        mos = float(cell.replace(",", "."))
    except ValueError:
        raise TableError(f"the MOS is {cell!r}, which is not a number") from None
    if not 1 <= mos <= 5:
        raise TableError(f"the MOS is {cell!r}, outside the scale of 1 to 5")
    return mos


def _parse_row(cells: list[str], width: int, columns: dict[str, int], folder: Path) -> Rating:
    if any(cells[width:]):
        raise TableError(
            f"it has {len(cells)} cells but the header has {width}; "
            "quote any cell that holds the separator, such as a decimal comma"
        )
    values = {name: cells[i] if i < len(cells) else "" for name, i in columns.items()}
    for name, value in values.items():
        if not value:
            raise TableError(f"the {name} is empty")
    file = folder / values["file"].replace("\\", "/")
    return Rating(file, _parse_mos(values["mos"]), values.get("condition"))


def _parse(text: str, folder: Path) -> list[Rating]:
    (header_number, header), lines = _find_header(text)
    found = _columns_in(header)
    for name, places in found.items():
        if len(places) > 1:
            rivals = " and ".join(repr(header[i]) for i in places)
            raise TableError(f"line {header_number}: {rivals} could each be the {name}; rename one")
    columns = {name: places[0] for name, places in found.items() if places}
    width = max(i for i, cell in enumerate(header) if cell) + 1

    ratings: list[Rating] = []
    first_lines: dict[Path, int] = {}
    for number, cells in lines:
        if cells == header:  # Left by joining two tables.
            continue
        try:
            rating = _parse_row(cells, width, columns, folder)
            if (first := first_lines.setdefault(rating.file, number)) != number:
                raise TableError(
                    f"{rating.file} is already rated on line {first}; give one row a file"
                )
        except TableError as error:
            raise TableError(f"line {number}: {error}") from None
        ratings.append(rating)
    if not ratings:
        raise TableError("it has no rows below its header")
    return ratings


def read_ratings(path: Path, audio_folder: Path | None = None) -> list[Rating]:
    """Relative file names are taken from `audio_folder`, or else from the table's own folder."""
    try:
        return _parse(_read_text(path), audio_folder or path.parent)
    except TableError as error:
        raise TableError(f"{path}: {error}") from None
