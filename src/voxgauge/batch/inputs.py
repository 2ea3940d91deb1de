"""Turns folders, patterns and list files into the names of files."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from unicodedata import normalize

from voxgauge.audio.folders import walk
from voxgauge.batch.patterns import fixed_folder, is_pattern, matches
from voxgauge.errors import TableError

MAX_LINE_CHARACTERS = 1 << 16
_HEADINGS = {"file": ("file", "file name", "file path", "path")}


PassedOver = Callable[[str], object] | None


def _in_folder(folder: str, passed_over: PassedOver) -> Iterator[str]:
    return (f if isinstance(f, str) else f.filename for f in walk(str(Path(folder)), passed_over))


def _matching(pattern: str, passed_over: PassedOver) -> Iterator[str]:
    for match in matches(pattern):
        if os.path.isfile(match) or not os.path.exists(match):  # A broken link is reported.
            yield match
        elif os.path.isdir(match):
            yield from _in_folder(match, passed_over)
        elif passed_over:  # Reading a FIFO or a device could hang.
            passed_over(match)


def expand(
    paths: Iterable[str | os.PathLike[str]],
    passed_over: PassedOver = None,
    may_be_empty: bool = False,
) -> Iterator[str]:
    """A folder or a pattern that gives no files stands for itself, and so gets an error row.

    With `may_be_empty` it gives nothing, provided that the folder is there.
    """
    for path in map(os.fsdecode, paths):
        files: Iterator[str] = iter([path])
        is_spool = False
        if os.path.isdir(path):
            files, is_spool = _in_folder(path, passed_over), may_be_empty
        elif is_pattern(path) and not os.path.lexists(path):
            files = _matching(path, passed_over)
            is_spool = may_be_empty and "*" in path and os.path.isdir(fixed_folder(path))
        if not is_spool:
            yield next(files, path)
        yield from files


def identity(folder: str, file: str) -> str:
    """The same for `a.wav`, `./a.wav` and its absolute path. After a link, `..` leads elsewhere."""
    path = os.path.join(folder, file)
    return path if os.pardir in path.split(os.sep) else os.path.normpath(path)


def distinct(files: Iterable[str], without: Iterable[str] = ()) -> list[str]:
    """Each file in the place where it first comes."""
    folder = os.getcwd()
    seen, kept = {identity(folder, file) for file in without}, []
    for file in files:
        if (key := identity(folder, file)) not in seen:
            seen.add(key)
            kept.append(file)
    return kept


def _as_meant(entry: str) -> str:
    """The entry itself if a file has that name. Else it is taken as typed or pasted, perhaps on
    another system: with spaces or quotes around it, backslashes, or accents composed otherwise."""
    bare = entry.strip()
    if len(bare) > 1 and bare[0] == bare[-1] and bare[0] in "\"'":
        bare = bare[1:-1]
    plain = bare.replace("\\", "/")
    for text in entry, bare, plain, normalize("NFC", plain), normalize("NFD", plain):
        if os.path.lexists(name := _file_name(text)):
            return name
    return "" if plain.startswith("#") else _file_name(plain)


def _file_name(text: str) -> str:
    """The name with the bytes that it has in the list, whatever the locale."""
    return os.fsdecode(text.encode(errors="surrogateescape"))


def _lines(path: str) -> Iterator[str]:
    # Bytes that are not UTF-8 stand for themselves, as in the names that `find` prints.
    source = sys.stdin.fileno() if path == "-" else path
    with open(source, encoding="utf-8-sig", errors="surrogateescape", closefd=path != "-") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
            if "\0" in line or len(line) == MAX_LINE_CHARACTERS:
                raise TableError(
                    f"{path}: line {number} is not a path; save the list as UTF-8, one path a line"
                )
            yield line.removesuffix("\n")


def read_list(path: str) -> Iterator[str]:
    """The paths in a text file, or in the `file` column of a table. "-" is standard input."""
    from voxgauge.tables.reading import TABLE_SUFFIXES, read_table  # Most runs have no list.

    entries: Iterable[str] = _lines(path)
    if path.lower().endswith(TABLE_SUFFIXES):
        entries = read_table(Path(path), _HEADINGS, ["file"], lambda _, cells: cells["file"])
    return filter(None, map(_as_meant, entries))
