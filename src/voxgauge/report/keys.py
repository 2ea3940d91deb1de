"""Gives each row of a table of scores the key that `--by` asks for."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from voxgauge.errors import UsageError
from voxgauge.evaluation.pairing import plain_path, without_extension
from voxgauge.report.call_records import CallRecords
from voxgauge.report.dates import as_days, day_in
from voxgauge.tables.reading import folded
from voxgauge.tables.scores import DETAILS, Scores, open_scores, read_scores

FORMS = "folder, folder:N, name:N, name:PATTERN, date, or a column"


@dataclass(frozen=True)
class Keys:
    by: str
    values: list[str]
    """For each row. It is "" where the row has none."""
    are_days: bool


def _part(parts: Sequence[str], place: int) -> str:
    return parts[place] if -len(parts) <= place < len(parts) else ""


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _of_path(by: str) -> Callable[[str], str] | None:
    """None if `by` is not a part of the path, and so must be a column."""
    kind, _, detail = by.partition(":")
    if by == "date":
        return lambda path: day_in(path) or ""
    if kind == "folder":
        if not re.fullmatch(r"([1-9]\d{0,2})?", detail):
            raise UsageError(
                f"--by {by}: count folders from 1, which is the one that holds the file"
            )
        return lambda path: _part(path.split("/"), -1 - int(detail or 1))
    if kind != "name" or not detail:
        return None
    if re.fullmatch(r"-?\d{1,3}", detail):
        if (number := int(detail)) == 0:
            raise UsageError(f"--by {by}: count a name's parts from 1, or from -1 at its end")
        place = number - (number > 0)
        return lambda path: _part(re.split(r"[-_ ]", without_extension(_name(path))), place)
    try:
        pattern = re.compile(detail)
    except re.error as error:
        raise UsageError(f"--by {by}: it is not a regular expression: {error}") from None
    group = min(pattern.groups, 1)
    return lambda path: ((match := pattern.search(_name(path))) and match[group]) or ""


def _as_typed(cells: Sequence[str]) -> list[str]:
    """Cells that differ only in how they were typed take the commonest spelling."""
    usual: dict[str, str] = {}
    spellings = {
        cell: usual.setdefault(folded(cell), " ".join(normalize("NFC", cell).split()))
        for cell, _ in Counter(cells).most_common()
    }
    return [spellings[cell] for cell in cells]


def _keys(by: str, values: list[str], example: str) -> Keys:
    if not (distinct := dict.fromkeys(filter(None, values))):
        raise UsageError(f"--by {by} finds nothing for any file, such as {example}")
    if days := as_days(distinct, by):
        return Keys(by, [days.get(value, "") for value in values], True)
    return Keys(by, values, False)


def read_with_keys(
    path: Path, by: Sequence[str], records_path: Path | None = None, on: str | None = None
) -> tuple[Scores, list[Keys]]:
    """A column of the records comes first, then one of the scores, and then a part of the path."""
    table = open_scores(path, DETAILS)
    records = CallRecords(records_path, on, by) if records_path else None
    own = {name for name in by if table.choose(f"--by {name}", [name])}
    of_path = {name: _of_path(name) for name in by}
    for name in by:
        if not (name in own or of_path[name] or (records and name in records)):
            where = f"{records.path} has: {', '.join(records.header)}" if records else ""
            raise UsageError(
                f"--by {name}: there is no such column. Give {FORMS} of the scores or of a table "
                f"given with --with. {where}".rstrip()
            )
    scores = read_scores(table)
    files, keys = scores["file"].tolist(), []
    for name in by:
        if records and name in records:
            values = _as_typed(records.look_up(name, files, scores["call"].tolist()))
        elif name not in own and (part := of_path[name]):
            parts = {file: part(plain_path(file)) for file in dict.fromkeys(files)}
            values = [parts[file] for file in files]
        else:
            values = _as_typed(scores[f"--by {name}"].tolist())
        keys.append(_keys(name, values, files[0]))
    return scores, keys
