"""Reads files and pipes alike: forwards, with a view of what is to come."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

PIECE_BYTES = 1 << 18


def pieces_of(file: BinaryIO) -> Iterator[bytes]:
    """From a pipe, each piece is what has arrived, with no wait for more."""
    return iter(partial(getattr(file, "read1", file.read), PIECE_BYTES), b"")


class Lookahead:
    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._held = b""

    def peek(self, size: int, offset: int = 0) -> bytes:
        """Consumes nothing. It returns less than `size` only at the end."""
        if (missing := offset + size - len(self._held)) > 0:
            parts = [self._held] if self._held else []
            while missing > 0 and (piece := next(self._pieces, b"")):
                parts.append(piece)
                missing -= len(piece)
            self._held = b"".join(parts)
        return self._held[offset : offset + size]

    def ready(self, least: int = 1) -> bytes:
        """Peeks at all that has arrived, once that is `least` bytes or the end has come."""
        self.peek(least)
        return self._held

    def read(self, size: int) -> bytes:
        """Consumes what has arrived, up to `size` bytes. It returns nothing only at the end."""
        held = self.ready()
        self._held = held[size:]
        return held[:size]

    def take(self, size: int) -> Iterator[bytes]:
        """Consumes `size` bytes, or all if there are fewer, a piece at a time."""
        while size > 0 and (piece := self.read(min(size, PIECE_BYTES))):
            size -= len(piece)
            yield piece

    def __iter__(self) -> Iterator[bytes]:
        return iter(partial(self.read, PIECE_BYTES), b"")
