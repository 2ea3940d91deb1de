"""What the core calls to decode a codec that it lacks."""

import weakref
from collections.abc import Callable
from typing import Any

from voxgauge.capture.codecs.framing import MOST_FRAMES, unpacker
from voxgauge.capture.payloads import Encoding


class Decoder:
    """As csrc/rtp/format.h describes it. Sound is 16-bit samples, as bytes."""

    is_pausing = False

    def __init__(self, encoding: Encoding, examples: list[bytes]) -> None:
        self._rate_hz = encoding.rate_hz
        self._unpack = unpacker(encoding.name, examples)
        self._open(encoding, examples)

    def _open(self, encoding: Encoding, examples: list[bytes]) -> None:
        raise NotImplementedError

    def _frame(self, frame: bytes) -> bytes:
        raise NotImplementedError

    def _own(self, handle: Any, release: Callable[[Any], object]) -> Any:
        if not handle:
            raise MemoryError("a decoder could not be made")
        weakref.finalize(self, release, handle)
        return handle

    def decode(self, payload: bytes) -> bytes:
        if not (found := self._unpack(payload)):
            return b""
        self.is_pausing = found.is_pausing
        return b"".join(map(self._frame, found.frames[:MOST_FRAMES]))

    def conceal(self, count: int, next_payload: bytes) -> bytes:
        return b""

    def comfort_noise(self, count: int) -> bytes:
        return b""
