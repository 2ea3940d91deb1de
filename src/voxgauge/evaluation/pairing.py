"""Finds the calls of two batches that have the same names."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from unicodedata import normalize


def plain_path(file: str) -> str:
    """Spelt the same way whichever system wrote it."""
    return normalize("NFC", file).replace("\\", "/").removeprefix("./")


def _below_common_folder(files: Sequence[str]) -> list[str]:
    paths = list(map(plain_path, files))
    shared = os.path.commonprefix(paths).rfind("/") + 1  # noqa: RUF071
    return [path[shared:] for path in paths]


def without_extension(path: str) -> str:
    start, dot, end = path.rpartition(".")
    return start if dot and "/" not in end and not end.isdigit() else path


def _namings(files: Sequence[str]) -> Iterator[list[str]]:
    """Ways to name the files, from the strictest to the loosest."""
    yield list(files)
    yield (paths := _below_common_folder(files))
    yield (stems := [without_extension(path) for path in paths])
    yield [stem.rpartition("/")[2] for stem in stems]


def _places(names: list[str]) -> dict[object, int]:
    """The calls of one capture share a name, and are told apart by their order."""
    places: dict[object, int] = {}
    repeats: Counter[str] = Counter()
    for place, name in enumerate(names):
        if places.setdefault(name, place) != place:
            repeats[name] += 1
            places[name, repeats[name]] = place
    return places


def pair(a: Sequence[str], b: Sequence[str]) -> list[tuple[int, int]]:
    """Places in `a` and `b` that hold the same name, by the naming that matches the most.

    There are none unless most of the smaller side matches, since a few may do so by chance.
    """
    best: list[tuple[int, int]] = []
    smaller, distinct = min(len(a), len(b)), (len(set(a)), len(set(b)))
    for in_a, in_b in zip(_namings(a), _namings(b), strict=True):
        if (len(set(in_a)), len(set(in_b))) != distinct:  # It would confuse two files.
            continue
        if set(in_a).isdisjoint(in_b):
            continue
        theirs = _places(in_b)
        pairs = [(place, theirs[key]) for key, place in _places(in_a).items() if key in theirs]
        best = max(best, pairs, key=len)
        if len(best) == smaller:
            break
    return best if 2 * len(best) > smaller else []
