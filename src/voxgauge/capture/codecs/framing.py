"""Cuts a payload into its codec's frames, and tells when it cannot be that codec's."""

from collections.abc import Callable
from typing import NamedTuple

from voxgauge.capture.codecs import amr

G729_FRAME_BYTES, G729_SILENCE_BYTES = 10, 2
_GSM_FRAME_BYTES, _GSM_SIGNATURE = 33, 0xD
_G723_FRAME_BYTES = (24, 20, 4, 1)  # By the frame's two lowest bits.
_SPEEX_FRAME_MODES = (*range(9), 13, 14)
MOST_FRAMES = 24


class Frames(NamedTuple):
    """What a payload holds."""

    frames: list[bytes]
    is_pausing: bool = False


Unpack = Callable[[bytes], Frames | None]


def _cut(payload: bytes, size: int) -> list[bytes]:
    return [payload[start : start + size] for start in range(0, len(payload), size)]


def _whole(payload: bytes) -> Frames:
    return Frames([payload])


def _g729_frames(payload: bytes) -> Frames | None:
    rest = len(payload) % G729_FRAME_BYTES
    is_valid = rest in (0, G729_SILENCE_BYTES)
    return Frames(_cut(payload, G729_FRAME_BYTES), rest > 0) if is_valid else None


def _gsm_frames(payload: bytes) -> Frames | None:
    frames = _cut(payload, _GSM_FRAME_BYTES)
    is_valid = all(len(f) == _GSM_FRAME_BYTES and f[0] >> 4 == _GSM_SIGNATURE for f in frames)
    return Frames(frames) if is_valid else None


def _g723_frames(payload: bytes) -> Frames | None:
    frames: list[bytes] = []
    while payload and len(frames) < MOST_FRAMES:
        size = _G723_FRAME_BYTES[payload[0] & 3]
        if size > len(payload):
            return None
        frames.append(payload[:size])
        payload = payload[size:]
    return Frames(frames, bool(frames) and frames[-1][0] & 3 > 1)


def _speex_frames(payload: bytes) -> Frames | None:
    """Frames follow each other bit by bit, so only the first one's mode can be checked."""
    return Frames([payload]) if payload[0] >> 3 in _SPEEX_FRAME_MODES else None


def _amr_unpacker(name: str, examples: list[bytes]) -> Unpack:
    family = amr.FAMILIES[name]
    is_octet_aligned = amr.packing(examples, family)

    def unpack(payload: bytes) -> Frames | None:
        if is_octet_aligned is None or not (found := amr.frames(payload, family, is_octet_aligned)):
            return None
        return Frames(found, found[-1][0] >> 3 in (family.silence_type, amr.NO_DATA))

    return unpack


def ilbc_frame_bytes(examples: list[bytes]) -> int:
    """Frames of 20 ms have 38 bytes, and those of 30 ms have 50."""
    return max((38, 50), key=lambda size: sum(len(payload) % size == 0 for payload in examples))


def unpacker(name: str, examples: list[bytes]) -> Unpack:
    if name in amr.FAMILIES:
        return _amr_unpacker(name, examples)
    if name == "iLBC":
        size = ilbc_frame_bytes(examples)
        return lambda payload: None if len(payload) % size else Frames(_cut(payload, size))
    unpackers: dict[str, Unpack] = {
        "G729": _g729_frames,
        "GSM": _gsm_frames,
        "G723": _g723_frames,
        "speex": _speex_frames,
    }
    return unpackers.get(name, _whole)


def is_valid(name: str, examples: list[bytes]) -> bool:
    """Whether most payloads have the codec's shape, as far as that shows without decoding."""
    unpack = unpacker(name, examples)
    return 2 * sum(unpack(payload) is not None for payload in examples) >= len(examples)
