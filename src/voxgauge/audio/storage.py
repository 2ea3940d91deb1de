"""Gives bytes to decoders that must seek, as a file that the operating system holds.

Given any other object, libsndfile reads by calling back into Python, where a read error or Ctrl-C
is swallowed and taken for the end of the file.
"""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, cast

from voxgauge.audio.lookahead import Lookahead, pieces_of

MAX_MEMORY_BYTES = 16 << 20


def _temporary_file() -> BinaryIO:
    import tempfile

    return cast(BinaryIO, tempfile.TemporaryFile(buffering=0))


def _write(file: BinaryIO, data: bytes) -> None:
    while data:
        data = data[file.write(data) :]


@contextmanager
def copy_of(pieces: Iterable[bytes]) -> Iterator[BinaryIO]:
    """A file with no name. On Linux, a small one is in memory and needs no writable folder."""
    with ExitStack() as stack:
        in_memory = hasattr(os, "memfd_create")
        file = io.FileIO(os.memfd_create("voxgauge"), "r+") if in_memory else _temporary_file()
        stack.enter_context(file)
        size = 0
        for piece in pieces:
            if (size := size + len(piece)) > MAX_MEMORY_BYTES and in_memory:
                with file as small:
                    file, in_memory = stack.enter_context(_temporary_file()), False
                    small.seek(0)
                    for held in pieces_of(small):
                        _write(file, held)
            _write(file, piece)
        file.seek(0)
        yield file


class Input(Lookahead):
    """A path's file, a file object or a pipe, read from where it stands."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(pieces_of(file))
        self.is_pipe = not (hasattr(file, "seekable") and file.seekable())
        is_plain = type(file) is io.FileIO and not self.is_pipe and file.tell() == 0
        self._plain = file if is_plain else None

    def is_known_to_end_after(self, size: int) -> bool:
        """Whether exactly so many bytes are left, and perhaps one of padding."""
        if not self._plain:
            return False
        return os.fstat(self._plain.fileno()).st_size - self.position - size in (0, 1)

    @contextmanager
    def rewound(self) -> Iterator[BinaryIO | None]:
        """The file itself, if it is plain and nothing is consumed. Reading it consumes nothing."""
        if self.position or not self._plain:
            yield None
            return
        resume = self._plain.tell()
        self._plain.seek(0)
        yield self._plain
        self._plain.seek(resume)

    @contextmanager
    def stored(self, part: Iterable[bytes] | None = None) -> Iterator[BinaryIO]:
        """A file that holds `part`, which is the next bytes, unchanged. The default is all of them.

        It is a copy, unless the part is the whole of a plain file.
        """
        file = None if self.position else self._plain
        if file and part is not None:
            size = sum(map(len, part))
            if self.peek(1):
                resume = file.tell()
                file.seek(0)
                with copy_of(Lookahead(pieces_of(file)).take(size)) as copy:
                    file.seek(resume)
                    yield copy
                return
        if file:
            self.close()
            file.seek(0)
            yield file
        else:
            with copy_of(self if part is None else part) as copy:
                yield copy
