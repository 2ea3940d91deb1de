"""Reads files and pipes alike: forwards, with a view of what is to come."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

PIECE_BYTES = 1 << 18
TO_THE_END = 1 << 63


def pieces_of(file: BinaryIO) -> Iterator[bytes]:
    """From a pipe, each piece is what has arrived, with no wait for more."""
    return iter(partial(getattr(file, "read1", file.read), PIECE_BYTES), b"")


class Lookahead:
    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._held, self._at = b"", 0
        self.position = 0
        """How many bytes have been consumed."""

    def _hold(self, size: int) -> None:
        if (missing := self._at + size - len(self._held)) > 0:
            parts = []
            while missing > 0 and (piece := next(self._pieces, b"")):
                parts.append(piece)
                missing -= len(piece)
            if parts:
                self._held, self._at = b"".join(filter(None, [self._held[self._at :], *parts])), 0

    def peek(self, size: int, offset: int = 0) -> bytes:
        """Consumes nothing. It returns less than `size` only at the end."""
        if self._at + offset + size > len(self._held):
            self._hold(offset + size)
        return self._held[self._at + offset : self._at + offset + size]

    def ready(self, least: int = 1, most: int = PIECE_BYTES) -> bytes:
        """Peeks at what has arrived, once that is `least` bytes or the end has come."""
        self._hold(least)
        return self._held[self._at : self._at + max(least, most)]

    def read(self, size: int) -> bytes:
        """Consumes what has arrived, up to `size` bytes. It returns nothing only at the end."""
        piece = self.ready(most=size)[:size]
        self._at += len(piece)
        self.position += len(piece)
        return piece

    def take(self, size: int) -> Iterator[bytes]:
        """Consumes `size` bytes, or all if there are fewer, a piece at a time."""
        while size > 0 and (piece := self.read(min(size, PIECE_BYTES))):
            size -= len(piece)
            yield piece

    def skip(self, size: int) -> int:
        """Returns how many bytes there were."""
        if 0 <= size <= len(self._held) - self._at:  # These need no copy.
            self._at += size
            self.position += size
            return size
        return sum(map(len, self.take(size)))

    def __iter__(self) -> Iterator[bytes]:
        return iter(partial(self.read, PIECE_BYTES), b"")

    def close(self) -> None:
        """Ends here, for when the rest is read by other means."""
        self._pieces, self._held, self._at = filter(None, ()), b"", 0
