"""Writes rows as Parquet. Importing this needs the `parquet` extra."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from voxgauge.tables.rows import Row
from voxgauge.tables.writing import replacing

ROWS_PER_GROUP = 8192  # They wait in memory, at about 2 kB each.
_TYPES = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}

Cells = tuple[Any, ...]


def _column(cells: Iterable[Any], kind: type) -> Any:
    if kind is str:  # Parquet's text must be valid UTF-8.
        cells = [cell and cell.encode(errors="backslashreplace") for cell in cells]
    return pyarrow.array(cells, _TYPES[kind])


@contextmanager
def parquet_writer(path: Path, kind: type[Row]) -> Iterator[Callable[[Iterable[Cells]], None]]:
    """A function that takes the cells of some rows. A column has its type even if it is empty."""
    schema = pyarrow.schema((name, _TYPES[own]) for name, own in kind.COLUMNS.items())
    waiting: list[Cells] = []
    with replacing(path) as file, pyarrow.parquet.ParquetWriter(file, schema) as writer:

        def write_group() -> None:
            columns = map(_column, zip(*waiting, strict=True), kind.COLUMNS.values())
            writer.write_table(pyarrow.table(list(columns), schema=schema))
            waiting.clear()

        def write(rows: Iterable[Cells]) -> None:
            waiting.extend(rows)
            if len(waiting) >= ROWS_PER_GROUP:
                write_group()

        yield write
        if waiting:
            write_group()
