"""Reads a table as people and spreadsheets save it."""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

from voxgauge.errors import TableError
from voxgauge.tables.layouts import Line, find_layout

MAX_TABLE_BYTES = 1 << 30
BLOCK_ROWS = 512  # Few enough to stay in the processor's cache.
TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xlsm", ".xls", ".ods")
FILE_HEADINGS = ("file", "file name", "file path", "path")
BLANKS = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "none", "-"))
"""How programs and people write an empty cell, in lower case."""

T = TypeVar("T")
Headings = Mapping[str, Sequence[str]]  # For each column, the headings that it may have.


def _word(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).casefold()


def folded(label: str) -> str:
    """The same for every way in which people type one label, such as a trunk's name."""
    return " ".join(normalize("NFKC", label).casefold().split()).removesuffix(".")


def plain_digits(cell: str) -> str:
    """A number as `float` can read it, if it was typed in full width or with a true minus sign."""
    return normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")


def _listed(names: Collection[str]) -> str:
    *most, last = map(repr, names)
    return f"the columns {', '.join(most)} and {last}" if most else f"the column {last}"


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            if path.stat().st_size > MAX_TABLE_BYTES:
                raise TableError(f"it is over {MAX_TABLE_BYTES >> 30} GB")
            return file.read()
    except OSError as error:
        raise TableError(error.strerror) from error


@dataclass(frozen=True)
class RowBlock:
    """Neighbouring rows, by column. A large table is read far faster this way than by row."""

    unit: str
    numbers: Sequence[int]
    cells: Mapping[str, Sequence[str]]

    def error(self, row: int, message: str) -> TableError:
        return TableError(f"{self.unit} {self.numbers[row]}: {message}")

    def take(self, is_kept: Iterable[bool]) -> "RowBlock":
        rows = [row for row, keep in enumerate(is_kept) if keep]
        cells = {name: [column[row] for row in rows] for name, column in self.cells.items()}
        return RowBlock(self.unit, [self.numbers[row] for row in rows], cells)

    def parsed(self, name: str, parse: Callable[[str], T]) -> list[T]:
        """`parse` of each cell, called once for each distinct one. An absent column is empty."""
        if not any(cells := self.cells.get(name, ())):
            return [parse("")] * len(self.numbers)
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = parse(cell.strip())
            except TableError as error:
                raise self.error(cells.index(cell), str(error)) from None
        return list(map(values.__getitem__, cells))


class Table:
    """Separated values, JSON Lines, Parquet or a workbook. Choose columns, then read it once.

    Letter case, spaces and punctuation in a heading make no difference. Errors name the file and
    the line.
    """

    def __init__(self, path: Path, needed: Headings, advice: str = "") -> None:
        """The header is the first line that has a heading for each of the `needed` columns."""
        self.path = path
        self._places: dict[str, int] = {}
        wanted = [set(map(_word, headings)) for headings in needed.values()]

        def is_header(cells: Sequence[str]) -> bool:
            words = set(map(_word, cells))
            return all(words & headings for headings in wanted)

        with self._named_errors():
            if (layout := find_layout(_read_bytes(path), is_header)) is None:
                names = [headings[0] for headings in needed.values()]
                raise TableError(f"found no header line with {_listed(names)}{advice}")
        self._layout = layout

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except TableError as error:
            raise TableError(f"{self.path}: {error}") from None

    @property
    def header(self) -> list[str]:
        return self._layout.header

    @property
    def unit(self) -> str:
        """What this kind of file calls a line."""
        return self._layout.unit

    @property
    def columns(self) -> dict[str, str]:
        """For each chosen column, its heading as the table has it."""
        return {name: self.header[place] for name, place in self._places.items()}

    def _matches(self, headings: Collection[str]) -> list[int]:
        words = set(map(_word, headings))
        return [place for place, cell in enumerate(self.header) if cell and _word(cell) in words]

    def has(self, *headings: str) -> bool:
        return bool(self._matches(headings))

    def choose(self, name: str, *choices: Sequence[str]) -> bool:
        """Takes the column `name` from the first of the sets of headings that the table has."""
        for headings in choices:
            places = self._matches(headings)
            if len(headings) == 1:  # A heading that was asked for by name may be spelt exactly.
                places = [p for p in places if self.header[p] == headings[0]] or places
            if len(places) > 1:
                rivals = " and ".join(repr(self.header[place]) for place in places)
                raise TableError(f"{self.path}: {rivals} could each be the {name}; rename one")
            if places:
                self._places[name] = places[0]
                return True
        return False

    def _lines(self) -> Iterator[Line]:
        lines = self._layout.lines(list(self._places.values()))
        if (first := next(lines, None)) is None:
            raise TableError("it has no rows below its header")
        return itertools.chain([first], lines)

    def read_rows(self, parse: Callable[[int, dict[str, str]], T]) -> list[T]:
        """`parse` of each row's line number and its cells by column."""
        rows = []
        with self._named_errors():
            for number, cells in self._lines():
                try:
                    stripped = map(str.strip, cells)
                    rows.append(parse(number, dict(zip(self._places, stripped, strict=True))))
                except TableError as error:
                    raise TableError(f"{self.unit} {number}: {error}") from None
        return rows

    def read_blocks(self, parse: Callable[[RowBlock], T]) -> list[T]:
        blocks = []
        with self._named_errors():
            lines = self._lines()
            while some := list(itertools.islice(lines, BLOCK_ROWS)):
                numbers, rows = zip(*some, strict=True)
                cells = dict(zip(self._places, zip(*rows, strict=True), strict=True))
                blocks.append(parse(RowBlock(self.unit, numbers, cells)))
        return blocks


def read_table(
    path: Path,
    headings: Headings,
    needed: Collection[str],
    parse: Callable[[int, dict[str, str]], T],
) -> list[T]:
    """`parse` of each row's line number and its cells, for the columns that the table has."""
    table = Table(path, {name: headings[name] for name in needed})
    for name, known in headings.items():
        table.choose(name, known)
    return table.read_rows(parse)
