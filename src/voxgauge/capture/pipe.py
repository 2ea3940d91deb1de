"""Takes a capture from a pipe that may never end, as from `tcpdump -w -`."""

import io
import math
import select
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from voxgauge.audio.lookahead import pieces_of

QUIET_S = 1.0
# Ctrl-C reaches tcpdump too, which needs a moment to write the packets that it holds.
DRAIN_S = 1.0


def _is_quiet(pipe: BinaryIO) -> bool:
    try:
        return not select.select([pipe], [], [], QUIET_S)[0]
    except io.UnsupportedOperation:  # It is in memory.
        return False


@contextmanager
def arrivals(pipe: BinaryIO) -> Iterator[Iterator[bytes]]:
    """The pipe's bytes, with an empty piece whenever it has been quiet for a while.

    Ctrl-C ends them, so that the calls in progress are not lost, and is raised after the block. A
    second one is raised at once.
    """
    end_s = math.inf

    def on_interrupt(*_: object) -> None:
        nonlocal end_s
        end_s = time.monotonic() + DRAIN_S
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def read() -> Iterator[bytes]:
        for piece in pieces_of(pipe):
            yield piece
            while time.monotonic() < end_s and _is_quiet(pipe):
                yield b""
            if time.monotonic() >= end_s:
                return

    is_main = threading.current_thread() is threading.main_thread()
    if may_handle := is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield read()
    finally:
        if may_handle:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    if end_s < math.inf:
        raise KeyboardInterrupt
