"""Looks calls up in a second table, such as a switch's call records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path

from voxgauge.errors import TableError
from voxgauge.evaluation.pairing import plain_path, without_extension
from voxgauge.tables.reading import FILE_HEADINGS, RowBlock, Table, folded

# In order of preference. Asterisk has `recordingfile` and `uniqueid`, and FreeSWITCH has `uuid`.
KEY_HEADINGS = (
    FILE_HEADINGS,
    ("recording file", "recording"),
    ("call id", "sip call id"),
    ("call",),
    ("unique id", "uuid"),
)
SHORTEST_ID = 4  # A shorter part of a name could equal some id by chance.
MAX_NAME_PARTS = 16


def _stem(path: str) -> str:
    return without_extension(path.rpartition("/")[2])


def _runs(stem: str) -> Iterator[str]:
    """Each run of a name's parts, longest first. A switch puts the call's id among other parts."""
    parts = re.split(r"([-_ ])", stem, maxsplit=MAX_NAME_PARTS)
    for length in range(len(parts) - 2, 0, -2):
        for start in range(0, len(parts) - length + 1, 2):
            if len(run := "".join(parts[start : start + length])) >= SHORTEST_ID:
                yield run


def _shared_folders(a: str, b: str) -> int:
    upwards = map(eq, a.split("/")[-2::-1], b.split("/")[-2::-1])
    return sum(takewhile(bool, upwards))


class CallRecords:
    def __init__(self, path: Path, key_column: str | None, wanted: Sequence[str]) -> None:
        """Of the `wanted` headings, reads those that the table has."""
        choices = [[key_column]] if key_column else KEY_HEADINGS
        headings = [heading for choice in choices for heading in choice]
        table = Table(path, {"key": headings}, "; name the one that identifies a call with --on")
        table.choose("key", *choices)
        self.path, self.header, self._key_heading = path, table.header, table.columns["key"]
        self._unit = table.unit
        self._cells: dict[str, list[str]] = {
            h: [] for h in wanted if table.choose(f"--by {h}", [h])
        }
        self._keys: list[str] = []
        self._lines: list[int] = []
        table.read_blocks(self._add)
        self._by_stem: defaultdict[str, list[int]] = defaultdict(list)
        for place, key in enumerate(self._keys):
            # What looks like an extension may be part of an id, such as a host's name.
            for name in {_stem(key), key} - {""}:
                self._by_stem[name].append(place)

    def _add(self, block: RowBlock) -> None:
        self._keys += block.parsed("key", plain_path)
        self._lines += block.numbers
        for heading, cells in self._cells.items():
            cells += block.parsed(f"--by {heading}", str)

    def __contains__(self, heading: str) -> bool:
        return heading in self._cells

    def _places(self, file: str, call: str) -> list[int]:
        find, stem = self._by_stem.get, _stem(file)
        places = find(call) or find(stem) or next(filter(None, map(find, _runs(stem))), [])
        if len(places) > 1:  # Files of one name lie in several folders.
            depths = [_shared_folders(self._keys[place], file) for place in places]
            most = max(depths)
            places = [place for place, depth in zip(places, depths, strict=True) if depth == most]
        return places

    def look_up(self, heading: str, files: Sequence[str], calls: Sequence[str]) -> list[str]:
        """For each row of scores, its call's cell under `heading`. "" if it has no record."""
        cells, found = self._cells[heading], {}
        for file, call in dict.fromkeys(zip(files, calls, strict=True)):
            places = self._places(plain_path(file), call)
            for other in places[1:]:
                if folded(cells[other]) != folded(cells[first := places[0]]):
                    raise TableError(
                        f"{self.path}: {self._unit}s {self._lines[first]} and {self._lines[other]} "
                        f"both match {file}, and differ in {heading!r}; keep one"
                    )
            if places:
                found[file, call] = cells[places[0]]
        if not found:
            raise TableError(
                f"{self.path}: nothing in the column {self._key_heading!r}, such as "
                f"{self._keys[0]!r}, matches a scored call, such as {calls[0] or files[0]!r}; "
                "name another column with --on"
            )
        return [found.get(row, "") for row in zip(files, calls, strict=True)]
