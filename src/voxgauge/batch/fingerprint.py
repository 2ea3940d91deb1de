"""What a row records of its file and its settings, so that `--resume` can tell if it holds."""

import base64
import hashlib
import os
from typing import NamedTuple
from unicodedata import normalize

from voxgauge.batch.inputs import identity
from voxgauge.tables.rows import as_text


class Fingerprint(NamedTuple):
    """Each part is a digest."""

    settings: str
    """Of the version, the model and the options."""
    state: str = ""
    """Of the file's name, size and times. Empty if the file is away."""
    place: str = ""
    """Of its absolute path, since the row may have a relative one."""
    inode: str = ""
    """Tells a file whose folder was moved from another of the same name, size and age."""

    def __str__(self) -> str:
        return "-".join(self)

    @classmethod
    def parse(cls, text: str) -> "Fingerprint":
        return cls(*text.split("-", len(cls._fields) - 1))


def digest(data: bytes, letters: int) -> str:
    """In base 32, since a spreadsheet takes some hexadecimal for a number."""
    return base64.b32encode(hashlib.sha256(data).digest()[:10]).decode().lower()[:letters]


def place_of(folder: str, file: str) -> str:
    """The same for a file's name as it was given, and as a row spells it."""
    return digest(normalize("NFC", as_text(identity(folder, file))).encode(), 16)


def take_fingerprint(settings: str, folder: str, *files: str) -> Fingerprint:
    """Of a file, or of the legs of one call.

    Copying and unpacking can restore a modification time, but not the time of the last change.
    """
    place, state, inodes = place_of(folder, files[0]), "", []
    for file in files:
        try:
            stat = os.stat(os.path.join(folder, file))
        except (OSError, ValueError):
            return Fingerprint(settings, place=place)
        state += ascii((os.path.basename(file), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
        inodes.append(stat.st_ino)
    return Fingerprint(settings, digest(state.encode(), 16), place, digest(b"%a" % inodes, 4))
