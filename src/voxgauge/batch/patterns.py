"""Matches patterns such as `calls/**/*.wav`.

The glob module's own `**` follows a symbolic link back up, without end if there are two.
"""

import glob
import heapq
import os
from collections.abc import Iterator
from contextlib import suppress

ANY_DEPTH = "**"


def is_pattern(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def fixed_folder(pattern: str) -> str:
    """The folder that all its matches are under."""
    while is_pattern(pattern):
        pattern = os.path.dirname(pattern)
    return pattern or os.curdir


def _folders_under(tops: list[str]) -> Iterator[str]:
    """Each folder once, under its shortest name. Hidden ones are passed over, as by a shell."""
    waiting, seen = sorted((len(top), top) for top in tops), set()
    while waiting:
        _, folder = heapq.heappop(waiting)
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        yield folder
        with suppress(OSError), os.scandir(folder or os.curdir) as entries:
            for entry in entries:
                with suppress(OSError):  # A link may lead to itself.
                    if entry.is_dir() and not entry.name.startswith("."):
                        path = os.path.join(folder, entry.name, "")
                        heapq.heappush(waiting, (len(path), path))


def _unsorted(pattern: str) -> Iterator[str]:
    parts = pattern.replace(os.altsep or os.sep, os.sep).split(os.sep)
    if ANY_DEPTH not in parts:
        yield from glob.iglob(pattern)
        return
    place = parts.index(ANY_DEPTH)
    tops = glob.glob(os.sep.join([*parts[:place], ""])) if place else [""]
    rest = os.sep.join(parts[place + 1 :])
    for folder in _folders_under(tops):
        found = _unsorted(glob.escape(folder) + (rest or "*"))
        # At the end of a pattern, ** reaches the files of each folder by itself.
        yield from found if rest else (path for path in found if not os.path.isdir(path))


def matches(pattern: str) -> list[str]:
    """Files and folders, in order of name."""
    return sorted({*_unsorted(pattern)}, key=lambda name: name.split(os.sep))
