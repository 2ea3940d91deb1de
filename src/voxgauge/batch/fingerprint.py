"""What a row records of its file and its settings, so that `--resume` can tell if it holds."""

import hashlib
import os
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

from voxgauge.batch.inputs import identity
from voxgauge.tables.rows import as_text

_LAST = "last"
_DIGITS_TO_LETTERS = bytes.maketrans(b"0123456789", b"ghijklmnop")


class Fingerprint(NamedTuple):
    """All but `part` are digests."""

    settings: str
    """Of the version, the model and the options."""
    states: str = ""
    """Of the name, size and times of the file, or of each leg, between dots. Empty if away."""
    place: str = ""
    """Of the file's absolute path, since the row may have a relative one."""
    inode: str = ""
    """Tells a file whose folder was moved from another of the same name, size and age."""
    part: str = ""
    """Which of the file's calls this is, if it has several."""

    def __str__(self) -> str:
        return "-".join(self).rstrip("-")

    @classmethod
    def parse(cls, text: str) -> "Fingerprint":
        return cls(*text.split("-", len(cls._fields) - 1))

    def of_call(self, number: int, is_last: bool) -> "Fingerprint":
        """Calls count from 1. How many there are is not known until the last has been found."""
        is_alone = is_last and number == 1
        return self if is_alone else self._replace(part=f"{number}{_LAST * is_last}")

    @property
    def call_number(self) -> int:
        return int(self.part.removesuffix(_LAST) or 1)

    @property
    def ends_file(self) -> bool:
        return not self.part or self.part.endswith(_LAST)

    def is_changed_from(self, earlier: "Fingerprint") -> bool:
        """A file or a leg that has gone away is no change, since its score cannot be made again."""
        return bool({*self.states.split(".")} - {"", *earlier.states.split(".")})


def digest(data: bytes, letters: int) -> str:
    """In letters alone, since a spreadsheet takes some hexadecimal for a number."""
    return (
        hashlib.sha256(data).hexdigest()[:letters].encode().translate(_DIGITS_TO_LETTERS).decode()
    )


def place_of(folder: str, file: str) -> str:
    """The same for a file's name as it was given, and as a row spells it."""
    return digest(normalize("NFC", as_text(identity(folder, file))).encode(), 16)


def take_fingerprint(settings: str, folder: str, files: Sequence[str]) -> Fingerprint:
    """Of a file, or of the legs of one call.

    Copying and unpacking can restore a modification time, but not the time of the last change.
    """
    states, inodes = [], []
    for file in files:
        try:
            stat = os.stat(os.path.join(folder, file))
        except (OSError, ValueError):
            continue
        state = os.path.basename(file), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        states.append(digest(b"%a" % (state,), 16))
        inodes.append(stat.st_ino)
    place = place_of(folder, files[0])
    return Fingerprint(settings, ".".join(states), place, digest(b"%a" % inodes, 4))
