"""Reads a listening test's ratings, and other systems' predictions of them."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

import numpy as np

from voxgauge.errors import TableError
from voxgauge.tables.reading import BLANKS, FILE_HEADINGS, Table, folded, plain_digits

ACR_LIMITS = (1.0, 5.0)
GROUPINGS = ("dataset", "speaker", "condition")

# Sets of headings, in order of preference. NISQA's tables have a `file` too, which is only a
# number, and the P.808 toolkit's have one that is a URL.
_FILE = (("filepath_deg",), ("short_file_name",), ("filename_deg",), FILE_HEADINGS)
_MOS = (("mos",), ("rating", "vote", "score", "opinion score"))
_CONDITION = (("condition",), ("con", "cond", "condition_num", "condition id", "condition name"))
_LISTENER = ("listener", "listener id", "rater", "rater id", "worker id", "subject", "participant")
_TOTALS = ("total", "grand total", "sum", "mean", "average")
_SPREADS = {"std": ("std", "sd", "stdev", "mos std"), "ci95": ("ci95", "95% CI")}


@dataclass(frozen=True)
class Rating:
    """What the listeners made of one file."""

    file: Path
    mos: float
    condition: str | None = None
    speaker: str | None = None
    dataset: str | None = None
    votes: float | None = None
    std: float | None = None
    """None for a single vote."""
    ci95: float | None = None
    """The half-width of the MOS's confidence interval."""


def _number(
    cell: str, name: str, low: float = -math.inf, high: float = math.inf, advice: str = ""
) -> float:
    # No score reaches a thousand, so a comma can only be a decimal mark.
    try:
        value = float(plain_digits(cell).replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise TableError(f"the {name} is {cell!r}, which is not a number")
    if not low <= value <= high:
        raise TableError(
            f"the {name} is {cell!r}, outside the scale of {low:g} to {high:g}{advice}"
        )
    return value


def _path(folder: Path, cell: str) -> Path:
    """The file that a cell names. Where there is none, the most literal reading."""
    name = cell.replace("\\", "/")
    paths = [folder / name, folder / normalize("NFC", name), folder / normalize("NFD", name)]
    # NISQA keeps each test's table in the test's folder, with paths that start at the one above.
    top, _, rest = name.partition("/")
    if rest and top == folder.absolute().name:
        paths.append(folder / rest)
    return next(filter(os.path.lexists, paths), paths[0])


def _given(heading: str | None, usual: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    return usual if heading is None else [[heading]]


def _open(path: Path, advice: str, **choices: Sequence[Sequence[str]]) -> Table:
    # A message names the plainest heading of each column, which for `file` is not the preferred.
    needed = {
        name: sorted((h for headings in sets for h in headings), key=lambda h: h != name)
        for name, sets in choices.items()
    }
    table = Table(path, needed, advice)
    for name, sets in choices.items():
        table.choose(name, *sets)
    return table


def _choose_spread(table: Table) -> None:
    """The columns that tell how sure each rating is; or else the listener, if there is one."""
    rated = table.columns["mos"]
    # Beside a `mos` that was passed over for another column, a plain `std` is that of the `mos`.
    is_main = rated.casefold() == "mos" or not table.has("mos")
    found = [
        table.choose(name, usual if is_main else (), [f"{rated} {h}" for h in usual])
        for name, usual in _SPREADS.items()
    ]
    # On its own, `n` is as likely to number the rows.
    has_votes = table.choose(
        "votes", ["votes"], ["n", "n votes", "num votes"] if any(found) else ()
    )
    if not has_votes and not any(found):
        table.choose("listener", *([heading] for heading in _LISTENER))


class _Rows:
    """Parses the rows of a table of ratings, and sees that they agree with each other."""

    def __init__(self, table: Table, folder: Path, limits: tuple[float, float]) -> None:
        self._unit, self._folder, self._limits = table.unit, folder, limits
        self._is_by_vote = "listener" in table.columns
        self._first_of_file: dict[Path, tuple[int, Rating]] = {}
        self._is_filled: dict[tuple[str, str], bool] = {}

    def _check_filled(self, row: dict[str, str]) -> None:
        """An optional column is filled on every row, or on none. Conditions go by dataset."""
        for name, cell in row.items():
            if name == "listener" or (name in _SPREADS and row.get("votes") == "1" and not cell):
                continue
            scope = row.get("dataset", "").casefold() if name == "condition" else ""
            is_needed = name in ("file", "mos") or self._is_filled.setdefault(
                (name, scope), bool(cell)
            )
            if is_needed and not cell:
                raise TableError(f"the {name} is empty")
            if cell and not is_needed:
                raise TableError(f"the {name} is given here, but is empty on the first row")

    def _check_repeat(self, line: int, rating: Rating) -> None:
        first_line, first = self._first_of_file.setdefault(rating.file, (line, rating))
        where = f"on {self._unit} {first_line}"
        if first_line != line and not self._is_by_vote:
            raise TableError(
                f"{rating.file} is already rated {where}; give one row a file, "
                "or if each row is a vote, add a 'listener' column"
            )
        for name in GROUPINGS:
            if (here := getattr(rating, name)) != (there := getattr(first, name)):
                raise TableError(f"the {name} of {rating.file} is {here!r}, but {there!r} {where}")

    def parse(self, line: int, row: dict[str, str]) -> Rating | None:
        """None for a vote that a listener left out, and for a spreadsheet's row of totals."""
        if folded(row["file"]).rstrip(":") in _TOTALS and not (self._folder / row["file"]).exists():
            return None
        if self._is_by_vote and row["mos"].lower() in BLANKS:
            return None
        row |= {n: "" for n in ("votes", *_SPREADS) if n in row and row[n].lower() in BLANKS}
        self._check_filled(row)
        cells = {name: cell for name, cell in row.items() if cell}

        def group(name: str) -> str | None:
            return folded(cells[name]) if name in cells else None

        def optional(name: str, low: float, high: float) -> float | None:
            return _number(cells[name], name, low, high) if name in cells else None

        span = self._limits[1] - self._limits[0]
        votes = optional("votes", 1, math.inf)
        if votes is not None and not votes.is_integer():
            raise TableError(
                f"the votes are {cells['votes']!r}; write a whole number in plain digits"
            )
        advice = "; if the test used another, give its ends with --range LOW HIGH"
        rating = Rating(
            _path(self._folder, cells["file"]),
            _number(cells["mos"], "vote" if self._is_by_vote else "MOS", *self._limits, advice),
            condition=group("condition"),
            speaker=group("speaker"),
            dataset=group("dataset"),
            votes=votes,
            std=None if votes == 1 else optional("std", 0, span),
            ci95=optional("ci95", 0, 7 * span),  # Two votes at the ends of the scale.
        )
        self._check_repeat(line, rating)
        return rating


def _means_of_votes(votes: Sequence[Rating]) -> list[Rating]:
    by_file: dict[Path, list[Rating]] = {}
    for vote in votes:
        by_file.setdefault(vote.file, []).append(vote)
    ratings = []
    for own in by_file.values():
        values = [vote.mos for vote in own]
        std = float(np.std(values, ddof=1)) if len(values) > 1 else None
        ratings.append(replace(own[0], mos=float(np.mean(values)), votes=len(own), std=std))
    return ratings


def _with_conditions(ratings: list[Rating]) -> list[Rating]:
    """Beside datasets that have conditions, each file of one that has none is its own."""
    if all(rating.condition is None for rating in ratings):
        return ratings
    return [r if r.condition else replace(r, condition=str(r.file)) for r in ratings]


def _account(table: Table, ratings: Sequence[Rating], rows: int) -> str:
    read = f"{len(ratings):,} files"
    if "listener" in table.columns:
        votes = round(sum(rating.votes or 0 for rating in ratings))
        read = f"{votes:,} votes on {read}" + (f" ({rows - votes:,} left blank)" * (rows > votes))
    used = ", ".join(
        name if heading.casefold() == name else f"{name} from {heading!r}"
        for name, heading in table.columns.items()
    )
    unused = [repr(h) for h in table.header if h and h not in table.columns.values()]
    shown = ", ".join(unused[:20]) + (f" and {len(unused) - 20} more" * (len(unused) > 20))
    return f"{table.path}: {read}; columns used: {used}" + (f"; not used: {shown}" * bool(unused))


def read_ratings(
    path: Path,
    audio_folder: Path | None = None,
    limits: tuple[float, float] = ACR_LIMITS,
    *,
    file_column: str | None = None,
    mos_column: str | None = None,
    condition_column: str | None = None,
    tell: Callable[[str], object] | None = None,
) -> list[Rating]:
    """A rating for each file. A table with a `listener` column has a row for each vote.

    Relative file names are taken from `audio_folder`, or else from the table's own folder. `tell`
    is given a sentence that says which columns were used.
    """
    needed = {"file": _given(file_column, _FILE), "mos": _given(mos_column, _MOS)}
    if condition_column is not None:
        needed["condition"] = [[condition_column]]
    table = _open(path, "; name others with --file-column and --mos-column", **needed)
    table.choose("condition", *_given(condition_column, _CONDITION))
    table.choose("dataset", ("dataset", "db", "experiment"))
    table.choose("speaker", ("speaker", "talker"))
    _choose_spread(table)
    rows = table.read_rows(_Rows(table, audio_folder or path.parent, limits).parse)
    if not (ratings := [row for row in rows if row]):
        raise TableError(f"{path}: it holds no rating")
    ratings = _with_conditions(_means_of_votes(ratings) if "listener" in table.columns else ratings)
    if tell:
        tell(_account(table, ratings, len(rows)))
    return ratings


def read_predictions(
    path: Path,
    column: str,
    ratings: Sequence[Rating],
    audio_folder: Path,
    file_column: str | None = None,
) -> list[float | str]:
    """For each rating, the number in `column` of its file's row, or why there is none."""
    # NISQA writes its predictions beside a `deg` column.
    files = [*_given(file_column, ()), *_FILE, ["deg"]]
    table = _open(path, "", file=files, prediction=[[column]])
    first_rows: dict[str, tuple[int, float | str]] = {}

    def parse(line: int, cells: dict[str, str]) -> None:
        file, cell = os.path.normpath(_path(audio_folder, cells["file"])), cells["prediction"]
        value = f"no {column}" if cell.lower() in BLANKS else _number(cell, column)
        first_line, first = first_rows.setdefault(file, (line, value))
        if value != first:  # A table of votes repeats a file, and its prediction with it.
            raise TableError(f"{file} has another {column} on {table.unit} {first_line}")

    table.read_rows(parse)
    absent = 0, f"not in {path.name}"
    return [first_rows.get(os.path.normpath(rating.file), absent)[1] for rating in ratings]
