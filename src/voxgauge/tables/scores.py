"""Reads the rows of `voxgauge score`, as it wrote them or as a spreadsheet saved them again."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge.batch.outcome import Outcome
from voxgauge.errors import TableError
from voxgauge.evaluation.ratings import ACR_LIMITS
from voxgauge.result import EXPLANATIONS, SCALES
from voxgauge.tables.formats import JSON_START
from voxgauge.tables.layouts import PARQUET_START
from voxgauge.tables.reading import BLANKS, TABLE_SUFFIXES, RowBlock, Table, folded, plain_digits
from voxgauge.tables.rows import CAUSE_COLUMNS, EVENT_COLUMNS, rows_of

Array = NDArray[Any]

STATUSES = (*EXPLANATIONS, "error")  # In order of precedence.
NEEDED = ("file", "status", "mos", "scale", "model")
# None of these reaches a thousand, so a comma in one can only be the decimal mark.
_SMALL = ("mos", "mos_low", "mos_high", "snr_db", *CAUSE_COLUMNS.values())
_PACKETS = ("packets", "packets_lost", "packets_late", "jitter_ms")
_LARGE = (
    "channel",
    "duration_s",
    "worst_start_s",
    "worst_end_s",
    *EVENT_COLUMNS.values(),
    *_PACKETS,
)
_WORDS = ("call", "cause", "findings", "message", "span", "ssrc")
_COLUMNS = (*NEEDED, *_WORDS, *_SMALL, *_LARGE)
DETAILS = tuple(name for name in (*_SMALL, *_LARGE) if name not in CAUSE_COLUMNS.values())
"""The numbers that a list of calls shows."""
_STARTS = (b"file,", JSON_START, PARQUET_START)
_TOO_LARGE = 1e9
_GROUPED = re.compile(r"[1-9]\d{0,2}([,\s']\d{3})+(\.\d*)?")
_SWAP_MARKS = str.maketrans(",.", ".,")

# Release 0.1.0 wrote no `findings` column. It told of these in the `message`, in these words.
_FINDINGS_IN_WORDS = {
    "one_way": r"one-way audio: channel \d+ is never heard",
    "audio_missing": "the file is cut off|of its packets could not be|a second WAV file is",
    "too_quiet": "far too quiet",
    "too_loud": "far too loud",
    "outside_range": r"outside P\.563's range",
}


@dataclass(frozen=True)
class Scores:
    """Rows by column. An empty cell is NaN among numbers, and "" among words."""

    columns: Mapping[str, Array]

    def __len__(self) -> int:
        return len(self["file"])

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def take(self, rows: Array) -> "Scores":
        """`rows` are places, or a mask."""
        return Scores({name: column[rows] for name, column in self.columns.items()})

    def row(self, place: int) -> dict[str, Any]:
        """With None for an empty number."""
        cells = ((name, column.item(place)) for name, column in self.columns.items())
        return {name: None if cell != cell else cell for name, cell in cells}

    @property
    def is_scored(self) -> Array:
        return np.asarray(~np.isnan(self["mos"]))

    @property
    def models(self) -> list[tuple[str, str]]:
        """Each pair of model and scale that gave a score. Only scores of one pair compare."""
        scored = self.is_scored
        return list(dict.fromkeys(zip(self["model"][scored], self["scale"][scored], strict=True)))

    def findings(self) -> dict[str, Array]:
        """For each code that occurs, which rows have it."""
        distinct, numbers = numbered(self["findings"])
        codes = sorted({code for cell in distinct for code in cell.split()})
        return {code: np.array([code in c.split() for c in distinct])[numbers] for code in codes}

    def by_model(self) -> list[tuple[str, str, "Scores"]]:
        """The rows of each of `models`, the largest first. It takes those that belong to none."""
        masks = {(m, s): (self["model"] == m) & (self["scale"] == s) for m, s in self.models}
        if len(masks) < 2:
            return [(*next(iter(masks), ("", "")), self)]
        largest, *others = sorted(masks, key=lambda pair: -masks[pair].sum())
        masks[largest] = ~np.any([masks[pair] for pair in others], axis=0)
        return [(*pair, self.take(masks[pair])) for pair in (largest, *others)]

    def calls(self, *apart: str) -> "Scores":
        """A row for each call: that of its worst channel, with the findings of them all.

        Channels that differ in a column named in `apart` count as calls of their own.
        """
        numbers = numbered(self["recording"])[1]
        for name in "call", *apart:
            distinct, own = numbered(self[name])
            numbers = np.unique(numbers * len(distinct) + own, return_inverse=True)[1]
        statuses, kinds = numbered(self["status"])
        precedence = np.array([STATUSES.index(status) for status in statuses])[kinds]
        order = np.lexsort((self["mos"], precedence, numbers))
        worst = self.take(order[np.unique(numbers[order], return_index=True)[1]])
        found = np.full(len(worst), "", object)
        for code, rows in self.findings().items():
            found[np.unique(numbers[rows])] += f" {code}"
        return Scores({**worst.columns, "findings": _words([cell.lstrip() for cell in found])})


def numbered(keys: Array) -> tuple[list[Any], Array]:
    """The distinct keys in order of first appearance, and each key's place among them."""
    cells = keys.tolist()
    places = {key: place for place, key in enumerate(dict.fromkeys(cells))}
    return list(places), np.fromiter(map(places.__getitem__, cells), int, len(cells))


def _words(cells: Sequence[str]) -> Array:
    return np.array(cells, object)


def _text(cell: str) -> str:
    return "" if cell.lower() in BLANKS else " ".join(cell.split())


def _call_id(cell: str) -> str:
    """In CSV, an id that a spreadsheet would run as a formula is written after an apostrophe."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else _text(cell)


def _choice(name: str, choices: Collection[str], cell: str) -> str:
    if (word := folded(_text(cell)).replace(" ", "_")) and word not in choices:
        raise TableError(f"the {name} is {cell!r}; it must be one of: {', '.join(choices)}")
    return word


def _codes(cell: str) -> str:
    codes = re.split(r"[\s,;]+", _text(cell).lower())
    if not all(re.fullmatch(r"\w*", code, re.ASCII) for code in codes):
        raise TableError(f"the findings are {cell!r}; they must be codes, separated by spaces")
    return " ".join(codes)


def _codes_in_words(message: str) -> str:
    found = _FINDINGS_IN_WORDS.items()
    return " ".join(code for code, words in found if re.search(words, message, re.IGNORECASE))


def _number(name: str, has_decimal_comma: bool, cell: str) -> float:
    if cell.lower() in BLANKS:
        return math.nan
    text = plain_digits(cell)
    if name in _SMALL:
        text = text.replace(",", ".")
    elif has_decimal_comma:
        text = text.translate(_SWAP_MARKS)
    try:
        value = float(text)
    except ValueError:
        value = float(re.sub(r"[^\d.]", "", text)) if _GROUPED.fullmatch(text) else math.nan
    if not abs(value) < _TOO_LARGE:
        mark = "comma" if has_decimal_comma else "point"
        raise TableError(f"the {name} is {cell!r}, which is not a number with a decimal {mark}")
    return value


def _numbers(block: RowBlock, name: str, has_comma: Array) -> Array:
    """`has_comma` tells for each row whether its decimal mark is a comma."""
    if not any(cells := block.cells.get(name, ())):
        return np.full(len(has_comma), math.nan)
    if not has_comma.any():
        with suppress(ValueError):  # Cells as `score` wrote them need no closer look.
            values = np.array([*map(float, map({"": "nan"}.get, cells, cells))])
            if not (np.abs(values) >= _TOO_LARGE).any():
                return values
    if has_comma.all() or not has_comma.any():
        return np.array(block.parsed(name, partial(_number, name, bool(has_comma.all()))), float)
    values = np.empty(len(has_comma))
    for rows in has_comma, ~has_comma:  # Tables from two computers were joined.
        values[rows] = _numbers(block.take(rows), name, has_comma[rows])
    return values


def _has_decimal_comma(block: RowBlock) -> Array:
    """A row's scores tell its decimal mark. If they have none, its other numbers do."""
    columns = [block.cells[name] for name in (*_SMALL[:3], *_LARGE[:4]) if name in block.cells]
    if not any("," in "".join(column) for column in columns):
        return np.zeros(len(block.numbers), bool)
    scores = sum(name in block.cells for name in _SMALL[:3])

    def has_comma(cells: Sequence[str]) -> bool:
        marked = "".join(cells[:scores])
        marked = marked if "," in marked or "." in marked else "".join(cells)
        return marked.rfind(",") > marked.rfind(".")

    return np.array([has_comma(cells) for cells in zip(*columns, strict=True)])


def _check(block: RowBlock, columns: Mapping[str, Array]) -> None:
    is_ok, mos = columns["status"] == "ok", columns["mos"]
    is_off_scale = (columns["scale"] != "calibrated") & (
        (mos < ACR_LIMITS[0]) | (mos > ACR_LIMITS[1])
    )
    faults = {
        "the status is empty": columns["status"] == "",
        "the status is ok, but the mos is empty": is_ok & np.isnan(mos),
        "the status is ok, but the scale is empty": is_ok & (columns["scale"] == ""),
        "the status is ok, but the model is empty": is_ok & (columns["model"] == ""),
        "the mos is {mos!r}, outside the scale of 1 to 5; "
        "a spreadsheet may have misread its decimal point": is_ok & is_off_scale,
    }
    for message, rows in faults.items():
        if rows.any():
            row = int(rows.argmax())
            raise block.error(row, message.format(mos=block.cells["mos"][row]))


def _parse(block: RowBlock) -> dict[str, Array]:
    if "span" in block.cells:  # The row for the whole sums up those for windows and events.
        block = block.take(block.parsed("span", lambda cell: _text(cell).lower() in ("", "whole")))
    has_comma = _has_decimal_comma(block)
    columns = {name: _numbers(block, name, has_comma) for name in (*_SMALL, *_LARGE)}
    columns["file"] = _words(block.parsed("file", str))
    columns["call"] = _words(block.parsed("call", _call_id))
    for name in "model", "message", "ssrc":
        columns[name] = _words(block.parsed(name, _text))
    for name, choices in ("status", STATUSES), ("scale", SCALES), ("cause", CAUSE_COLUMNS):
        columns[name] = _words(block.parsed(name, partial(_choice, name, choices)))
    codes, told = _words(block.parsed("findings", _codes)), block.parsed("message", _codes_in_words)
    columns["findings"] = np.where(
        (codes == "") & (columns["status"] != "error"), _words(told), codes
    )
    # The legs of a call that was stored apart have their own files, and their shared name as call.
    is_leg = (columns["call"] != "") & (columns["ssrc"] == "")
    columns["recording"] = np.where(is_leg, columns["call"], columns["file"])
    _check(block, columns)
    columns["mos"][columns["status"] != "ok"] = math.nan
    return columns | {
        name: _words(block.parsed(name, str)) for name in block.cells.keys() - _COLUMNS
    }


def holds_scores(path: Path) -> bool:
    """Whether it is a table, as against audio. `score` writes its rows under any name."""
    if not path.is_file():
        return path.is_fifo()
    if path.suffix.lower() in (*TABLE_SUFFIXES, ".txt", ".json"):
        return True
    with path.open("rb") as file:
        return file.read(16).startswith(_STARTS)


def open_scores(path: Path, numbers: Collection[str]) -> Table:
    """Of the columns of numbers, only `mos` and `numbers` will be read, and the rest left empty.

    The caller may choose more columns, under names of its own, which are then read as text.
    """
    table = Table(path, {name: [name] for name in NEEDED})
    for name in (*NEEDED, *_WORDS, *numbers):
        table.choose(name, [name])
    return table


def read_scores(table: Table) -> Scores:
    blocks = table.read_blocks(_parse)
    scores = Scores({name: np.concatenate([b.pop(name) for b in blocks]) for name in [*blocks[0]]})
    if not len(scores):
        raise TableError(
            f"{table.path}: it has only the windows of a pipe, and no row for the whole"
        )
    return scores


def scores_of(outcomes: Iterable[Outcome]) -> Scores:
    """Exactly as if their rows had been written and read again."""
    return scores_of_rows(vars(row) for outcome in outcomes for row in rows_of(outcome))


def scores_of_rows(rows: Iterable[Mapping[str, Any]]) -> Scores:
    cells: dict[str, list[str]] = {name: [] for name in _COLUMNS}
    for row in rows:
        for name, column in cells.items():
            column.append("" if (cell := row.get(name)) is None else str(cell))
    return Scores(_parse(RowBlock("row", range(1, len(cells["file"]) + 1), cells)))
