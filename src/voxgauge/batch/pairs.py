"""Finds the two legs of each call among files, by the ends of their names."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from voxgauge.batch.inputs import identity
from voxgauge.errors import UsageError


@dataclass(frozen=True, slots=True)
class Legs:
    """A call whose directions are stored apart."""

    call: str
    """The legs' path, up to the suffix."""
    names: tuple[str, str]
    """The incoming leg and the outgoing one. A leg that was not found has the name it should."""
    files: tuple[str, ...]
    """Those of `names` that were found."""


Input = str | Legs


def files_of(given: Input) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else given.files


@dataclass(frozen=True)
class Pairing:
    """The ends of the legs' names, such as "-in" and "-out", with or without the extension."""

    suffixes: tuple[str, str]

    @classmethod
    def of(cls, suffixes: Sequence[str]) -> "Pairing":
        is_pair = not isinstance(suffixes, str) and len(suffixes) == 2
        if not is_pair or not all(suffixes) or suffixes[0].lower() == suffixes[1].lower():
            raise UsageError(
                f"the legs' suffixes are {suffixes!r}; give two that differ, such as -in and -out"
            )
        return cls((suffixes[0], suffixes[1]))

    def _split(self, file: str) -> tuple[str, int, str] | None:
        """What comes before the suffix, which leg it marks, and what comes after."""
        # One suffix may end with the other, as "-nonlocal" does with "local".
        for side in sorted((0, 1), key=lambda side: -len(self.suffixes[side])):
            suffix = self.suffixes[side]
            for name, extension in os.path.splitext(file), (file, ""):
                if name[-len(suffix) :].lower() == suffix.lower():
                    return name[: -len(suffix)], side, extension
        return None

    def join(self, files: Sequence[str]) -> Iterator[Input]:
        """Each file once: with its partner, in the place of the first of the two, or else alone."""
        folder = os.getcwd()
        # For each call and each side, its files by their extension.
        calls: dict[str, tuple[dict[str, str], dict[str, str]]] = defaultdict(lambda: ({}, {}))
        for file in files:
            if parts := self._split(file):
                stem, side, extension = parts
                calls[identity(folder, stem + "_")][side].setdefault(extension, file)
        taken: set[str] = set()
        for file in files:
            if file in taken:
                continue
            if not (parts := self._split(file)):
                yield file
                continue
            stem, side, extension = parts
            sides = calls[identity(folder, stem + "_")]
            own, others = sides[side], sides[1 - side]
            partner = others.get(extension)
            if partner is None and len(own) == len(others) == 1:  # It is in another format.
                (partner,) = others.values()
            name = partner or stem + self.suffixes[1 - side] + extension
            names = (name, file) if side else (file, name)
            is_found = name not in taken and (partner is not None or os.path.isfile(name))
            taken.update(names)
            yield Legs(stem or os.curdir, names, names if is_found else (file,))
