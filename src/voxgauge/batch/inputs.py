"""Turns folders, patterns and list files into the names of files."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from unicodedata import normalize

from voxgauge.audio.folders import walk
from voxgauge.errors import TableError
from voxgauge.tables.reading import read_table

MAX_LINE_CHARACTERS = 1 << 16
_TABLE_SUFFIXES = (".csv", ".tsv")
_HEADINGS = {"file": ("file", "file name", "file path", "path")}


def is_pattern(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def _in_folder(folder: str) -> Iterator[str]:
    return (f if isinstance(f, str) else f.filename for f in walk(str(Path(folder))))


def _matches(pattern: str) -> Iterator[str]:
    found = glob.glob(pattern, recursive=True)
    if "**" in pattern:  # It follows a link back up, and finds the same files under longer names.
        longest_first = sorted({*map(os.path.dirname, found)}, key=lambda f: (-len(f), f))
        folders = {*{os.path.realpath(folder): folder for folder in longest_first}.values()}
        found = [match for match in found if os.path.dirname(match) in folders]
    for match in sorted(found, key=lambda name: name.split(os.sep)):
        if not os.path.isdir(match):
            yield match
        elif os.path.basename(pattern) != "**":  # That lists what is inside as well.
            yield from _in_folder(match)


def expand(paths: Iterable[str | os.PathLike[str]]) -> Iterator[str]:
    """A folder or a pattern that gives no files stands for itself, and so gets an error row."""
    for path in map(os.fsdecode, paths):
        files: Iterator[str] = iter(())
        if os.path.isdir(path):
            files = _in_folder(path)
        elif is_pattern(path) and not os.path.lexists(path):
            files = _matches(path)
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
    entries: Iterable[str] = _lines(path)
    if path.lower().endswith(_TABLE_SUFFIXES):
        entries = read_table(Path(path), _HEADINGS, ["file"], lambda _, cells: cells["file"])
    return filter(None, map(_as_meant, entries))
