"""Reads a listening test's ratings, and other systems' predictions of them."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

from voxgauge.errors import TableError
from voxgauge.tables.reading import read_table

ACR_LIMITS = (1.0, 5.0)
GROUPINGS = ("dataset", "speaker", "condition")
_FILE = {"file": ("file", "file name", "file path", "path")}
_HEADINGS = _FILE | {
    "mos": ("mos",),
    "dataset": ("dataset", "db", "experiment"),
    "speaker": ("speaker", "talker"),
    "condition": ("condition",),
    "votes": ("votes",),
    "std": ("std", "sd", "stdev", "mos std"),
    "ci95": ("ci95",),
}


@dataclass(frozen=True)
class Rating:
    file: Path
    mos: float
    condition: str | None = None
    speaker: str | None = None
    dataset: str | None = None
    votes: float | None = None
    std: float | None = None
    ci95: float | None = None
    """The half-width of the MOS's confidence interval."""


def _number(cell: str, name: str, low: float = -math.inf, high: float = math.inf) -> float:
    # No score reaches a thousand, so a comma can only be a decimal mark.
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        raise TableError(f"the {name} is {cell!r}, which is not a number") from None
    if not (low <= value <= high and math.isfinite(value)):
        raise TableError(f"the {name} is {cell!r}, outside the scale of {low:g} to {high:g}")
    return value


class _Files:
    """Turns cells into paths, and sees that none comes twice."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._first_lines: dict[Path, int] = {}

    def take(self, line: int, cell: str) -> Path:
        file = self._folder / cell.replace("\\", "/")
        if (first := self._first_lines.setdefault(file, line)) != line:
            raise TableError(f"{file} is already rated on line {first}; give one row a file")
        return file


def read_ratings(
    path: Path, audio_folder: Path | None = None, limits: tuple[float, float] = ACR_LIMITS
) -> list[Rating]:
    """Relative file names are taken from `audio_folder`, or else from the table's own folder."""
    files = _Files(audio_folder or path.parent)

    first_row: dict[str, str] = {}

    def parse(line: int, row: dict[str, str]) -> Rating:
        """An optional column is filled on every row, or on none."""
        first_row.update(first_row or row)
        for name, cell in row.items():
            if not cell and (first_row[name] or name in ("file", "mos")):
                raise TableError(f"the {name} is empty")
            if cell and not first_row[name]:
                raise TableError(f"the {name} is given here, but is empty on the first row")
        cells = {name: cell for name, cell in row.items() if cell}

        def group(name: str) -> str | None:
            return cells[name].casefold() if name in cells else None

        def optional(name: str, low: float, high: float) -> float | None:
            return _number(cells[name], name, low, high) if name in cells else None

        span = limits[1] - limits[0]
        votes = optional("votes", 2 if "std" in cells else 1, math.inf)
        if votes is not None and not votes.is_integer():
            raise TableError(
                f"the votes are {cells['votes']!r}; write a whole number in plain digits"
            )
        return Rating(
            files.take(line, cells["file"]),
            _number(cells["mos"], "MOS", *limits),
            condition=group("condition"),
            speaker=group("speaker"),
            dataset=group("dataset"),
            votes=votes,
            std=optional("std", 0, span),
            ci95=optional("ci95", 0, 7 * span),  # Two votes at the ends of the scale.
        )

    return read_table(path, _HEADINGS, ("file", "mos"), parse)


def read_predictions(
    path: Path, column: str, ratings: list[Rating], audio_folder: Path
) -> list[float | str]:
    """For each rating, the number in `column` of its file's row, or why there is none."""
    files = _Files(audio_folder)

    def parse(line: int, cells: dict[str, str]) -> tuple[str, float | str]:
        cell = cells[column]
        blank = cell.lower() in ("", "nan", "na", "n/a", "#n/a")
        value = f"no {column}" if blank else _number(cell, column)
        return os.path.normpath(files.take(line, cells["file"])), value

    found = dict(read_table(path, _FILE | {column: (column,)}, ("file", column), parse))
    return [found.get(os.path.normpath(r.file), f"not in {path.name}") for r in ratings]
