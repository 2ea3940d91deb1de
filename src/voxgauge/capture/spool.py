"""Keeps the packets of calls in progress: in memory at first, then in a temporary file."""

import os
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from voxgauge._core import rtp
from voxgauge.errors import AudioError

MOST_MEMORY_BYTES = 1 << 24

_Ticket = bytes | tuple[int, int]
"""A block itself, or its offset and size in the file."""


def _slots(size: int) -> int:
    return -(-size // rtp.BLOCK_BYTES)


class Spool:
    """The file has no name, and the room of a call that is done with is used again."""

    def __init__(self) -> None:
        self._memory_bytes = self._file_bytes = 0
        self._descriptor: int | None = None
        self._free_offsets: defaultdict[int, list[int]] = defaultdict(list)

    def put(self, block: bytes) -> _Ticket:
        if self._memory_bytes + len(block) <= MOST_MEMORY_BYTES:
            self._memory_bytes += len(block)
            return block
        if free := self._free_offsets[_slots(len(block))]:
            offset = free.pop()
        else:
            offset = self._file_bytes
            self._file_bytes += _slots(len(block)) * rtp.BLOCK_BYTES
        try:
            self._write(block, offset)
        except OSError as error:
            raise AudioError(
                f"the packets of the calls in progress cannot be kept in {tempfile.gettempdir()}: "
                f"{error.strerror}; set TMPDIR to a folder that has room"
            ) from error
        return offset, len(block)

    def _write(self, block: bytes, offset: int) -> None:
        if self._descriptor is None:
            file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            weakref.finalize(self, file.close)
            self._descriptor = file.fileno()
        while block:
            written = os.pwrite(self._descriptor, block, offset)
            block, offset = block[written:], offset + written

    def get(self, ticket: _Ticket) -> bytes:
        if isinstance(ticket, bytes):
            return ticket
        assert self._descriptor is not None
        return os.pread(self._descriptor, ticket[1], ticket[0])

    def free(self, tickets: list[_Ticket]) -> None:
        for ticket in tickets:
            if isinstance(ticket, bytes):
                self._memory_bytes -= len(ticket)
            else:
                self._free_offsets[_slots(ticket[1])].append(ticket[0])


class Blocks:
    """A stream's blocks of packets. Pickling turns them into a list."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._tickets: list[_Ticket] = []

    def append(self, block: bytes) -> None:
        self._tickets.append(self._spool.put(block))

    def __iter__(self) -> Iterator[bytes]:
        return (self._spool.get(ticket) for ticket in self._tickets)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def __del__(self) -> None:
        self._spool.free(self._tickets)
