"""Finds the header and the lines of a table, in each form that it may be stored in."""

import codecs
import csv
import io
import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any, Protocol

from voxgauge.errors import TableError, extra

MAX_TITLE_LINES = 100
MAX_UNPACKED_BYTES = 2 << 30
SEPARATORS = ",;\t|"
ENCODINGS = ("utf_8", "utf_16", "cp1252")  # Excel's, in order of preference.
PARQUET_START = b"PAR1"
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # A zip file, and the container of .xls.
# Numbers stay text, as in CSV. `str.strip` returns them unchanged, and sooner than `str` does.
_JSON = json.JSONDecoder(parse_float=str.strip, parse_int=str.strip)
MAX_LINE_BYTES = 1 << 16

Line = tuple[int, Sequence[str]]  # Its number, and its cells.
IsHeader = Callable[[Sequence[str]], bool]


class Layout(Protocol):
    header: list[str]
    unit: str
    """What messages call a line."""

    def lines(self, places: Sequence[int]) -> Iterator[Line]:
        """The cells at these places of the header, in each line that holds anything."""


def _as_cell(value: Any) -> str:
    """A typed value as a CSV file would have it."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _holds_anything(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))


class _Grid:
    """Lines of cells under a header, as in a spreadsheet."""

    def __init__(self, header: Sequence[str], below: Iterator[Line], unit: str) -> None:
        self._below, self.unit = below, unit
        self.header = [cell.strip() for cell in header]
        while not self.header[-1]:
            self.header.pop()

    @classmethod
    def find(cls, lines: Iterator[Line], is_header: IsHeader, unit: str) -> "_Grid | None":
        for _, cells in itertools.islice(lines, MAX_TITLE_LINES):
            if is_header(cells):
                return cls(cells, lines, unit)
        return None

    def lines(self, places: Sequence[int]) -> Iterator[Line]:
        width, count = len(self.header), len(places)
        take = itemgetter(*places, 0)  # Given one place, it would not return a tuple.
        first, heading = places[0], self.header[places[0]]
        for number, cells in self._below:
            if len(cells) < width:
                cells = [*cells, *[""] * (width - len(cells))]
            elif len(cells) > width and _holds_anything(cells[width:]):
                raise TableError(
                    f"{self.unit} {number}: it has {len(cells)} cells but the header has {width}; "
                    "quote any cell that holds the separator, such as a decimal comma"
                )
            # Joining two tables leaves the second one's header, perhaps with its byte-order mark.
            if heading in cells[first] and self.header == [
                cell.lstrip("\ufeff").strip() for cell in cells[:width]
            ]:
                continue
            yield number, take(cells)[:count]


def _utf8(data: bytes) -> bytes:
    from charset_normalizer import from_bytes

    # Names and numbers look like a mess to a judge of prose, so no text is refused for its looks.
    readings = from_bytes(
        data, cp_isolation=list(ENCODINGS), threshold=float("inf"), preemptive_behaviour=False
    )
    text = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding), default=None)
    if text is None or b"\0" in (utf8 := data if text.encoding == "utf_8" else text.output()):
        raise TableError("it is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV UTF-8")
    return utf8.removeprefix(codecs.BOM_UTF8)


def _text_lines(utf8: bytes) -> Iterable[str]:
    """A line at a time, since a list of them would take several times the memory."""
    return io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8")


def _separated(utf8: bytes, separator: str) -> Iterator[Line]:
    # A quote left open would swallow the rest of the table in silence, and this last line with it.
    end = "\n\0"
    reader = csv.reader(
        itertools.chain(_text_lines(utf8), end), delimiter=separator, skipinitialspace=True
    )
    number = 0
    try:
        for cells in reader:
            if cells == ["\0"]:
                continue
            if cells and cells[-1].endswith(end):
                raise TableError(f"line {number + 1}: a quote is opened and never closed")
            number = reader.line_num
            if (cells and cells[0].strip()) or _holds_anything(cells):
                yield number, cells
    except csv.Error as error:
        raise TableError(f"line {reader.line_num}: {error}") from error


class _JsonLines:
    """An object on each line. The header is the keys of the first and the last."""

    unit = "line"

    def __init__(self, utf8: bytes) -> None:
        self._utf8 = utf8
        keys = next(self._objects())[1]
        # Rows that a later release appended to the table may have more columns.
        last = utf8[-MAX_LINE_BYTES:].rstrip().rpartition(b"\n")[2]
        self.header = list(keys | (self._object(last.decode(errors="replace")) or {}))

    @staticmethod
    def _object(line: str) -> dict[str, Any] | None:
        try:
            value = _JSON.decode(line)
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None

    def _objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in enumerate(_text_lines(self._utf8), 1):
            if not line.isspace():
                if (value := self._object(line.lstrip("\ufeff"))) is None:
                    raise TableError(f"line {number}: it is not one whole JSON object")
                yield number, value

    def lines(self, places: Sequence[int]) -> Iterator[Line]:
        keys = [self.header[place] for place in places]
        for number, value in self._objects():
            yield number, ["" if cell is None else str(cell) for cell in map(value.get, keys)]


class _Parquet:
    unit = "row"

    def __init__(self, data: bytes) -> None:
        with extra("parquet", "reading Parquet"):
            import pyarrow
            import pyarrow.parquet
        self._errors = (pyarrow.ArrowException, OSError)
        try:
            self._file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        except self._errors as error:
            raise TableError(f"it is damaged or cut off: {error}") from error
        self.header: list[str] = self._file.schema_arrow.names

    def _cells(self, names: list[str]) -> Iterator[Sequence[str]]:
        try:
            for batch in self._file.iter_batches(8192, columns=list(dict.fromkeys(names))):
                columns = (batch[name].cast("string").fill_null("").to_pylist() for name in names)
                yield from zip(*columns, strict=True)
        except self._errors as error:
            raise TableError(f"it cannot be read as Parquet: {error}") from error

    def lines(self, places: Sequence[int]) -> Iterator[Line]:
        return enumerate(self._cells([self.header[place] for place in places]), 1)


def _sheet_lines(book: Any, name: str) -> Iterator[Line]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # In an OpenDocument file.
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows = sheet.to_python(skip_empty_area=False)
    # A cell that is merged down several rows, such as a condition's name, belongs to them all.
    for (top, column), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    for number, row in enumerate(rows, 1):
        if _holds_anything(cells := [_as_cell(value) for value in row]):
            yield number, cells


def _in_workbook(data: bytes, is_header: IsHeader) -> Layout | None:
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(WORKBOOK_STARTS[0]):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
                raise TableError(f"it is over {MAX_UNPACKED_BYTES >> 30} GB when unpacked")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        found = {
            sheet.name: grid
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
            and (grid := _Grid.find(_sheet_lines(book, sheet.name), is_header, "row"))
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise TableError(f"it cannot be read as a workbook: {error}") from error
    if len(found) > 1:
        raise TableError(
            f"the sheets {' and '.join(map(repr, found))} could each be the table; "
            "hide all but one, or save that one as CSV"
        )
    return next(iter(found.values()), None)


def find_layout(data: bytes, is_header: IsHeader) -> Layout | None:
    """The form is told by the content. None if nothing in it passes for the header."""
    if data.startswith(WORKBOOK_STARTS):
        return _in_workbook(data, is_header)
    keyed: Layout
    if data.startswith(PARQUET_START):
        keyed = _Parquet(data)
    elif re.match(rb'\s*\{\s*"', utf8 := _utf8(data)):
        keyed = _JsonLines(utf8)
    else:
        grids = (_Grid.find(_separated(utf8, mark), is_header, "line") for mark in SEPARATORS)
        return next(filter(None, grids), None)
    return keyed if is_header(keyed.header) else None
