"""An output file that one run holds, and that is sound wherever the run is stopped."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from voxgauge.audio.lookahead import PIECE_BYTES
from voxgauge.batch.earlier import Span
from voxgauge.errors import UsageError


def _lock(file: BinaryIO, path: Path) -> None:
    """The system drops the lock when the process ends, however it ends."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise UsageError(f"another run is writing {path}") from None
        except OSError:  # Some network file systems have no locks.
            pass


def _merged(spans: Iterable[Span]) -> Iterator[Span]:
    """With neighbours joined. The first begins the file, and is empty if none given does."""
    start = end = 0
    for next_start, next_end in spans:
        if next_start != end:
            yield start, end
            start = next_start
        end = next_end
    yield start, end


class Output:
    """Rows are only ever added at the end. Any other change is made in a copy, swapped in whole."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._copy = self._path.with_name(f".{self._path.name}.part")
        self._is_new = not self._path.exists()
        self.file: BinaryIO = self._path.open("a+b")
        _lock(self.file, path)
        with suppress(OSError):
            self._copy.unlink()  # A run that was killed may have left one.

    def append(self, data: bytes) -> Span:
        start = self.file.seek(0, os.SEEK_END)
        self.file.write(data)
        self.file.flush()
        return start, start + len(data)

    def keep(self, spans: Iterable[Span]) -> None:
        """Leaves only these parts of the file, in this order."""
        merged = list(_merged(spans))
        if len(merged) == 1:
            if self.file.seek(0, os.SEEK_END) > merged[0][1]:
                self.file.truncate(merged[0][1])
            return
        copy = self._copy.open("x+b")
        try:
            _lock(copy, self._path)
            shutil.copymode(self._path, self._copy)
            for start, end in merged:
                self.file.seek(start)
                for position in range(start, end, PIECE_BYTES):
                    copy.write(self.file.read(min(PIECE_BYTES, end - position)))
            copy.flush()
            os.fsync(copy.fileno())
            self._copy.replace(self._path)
        except BaseException:
            self._copy.unlink(missing_ok=True)
            with suppress(OSError):
                copy.close()
            raise
        self.file.close()
        self.file = copy

    def begin_again(self, aside: Path) -> None:
        """Goes on in an empty file. What the file held, if anything, is now named `aside`."""
        if self.file.seek(0, os.SEEK_END):
            self._path.replace(aside)
            with self.file:
                self.file = self._path.open("x+b")
            _lock(self.file, self._path)
            shutil.copymode(aside, self._path)

    def close(self) -> None:
        with self.file:
            self.file.flush()
            os.fsync(self.file.fileno())
            is_unused = self._is_new and self.file.seek(0, os.SEEK_END) == 0
        if is_unused:  # It would stand in the way of the next try.
            self._path.unlink(missing_ok=True)
