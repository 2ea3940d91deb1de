"""Decodes linear PCM and G.711, whose samples stand alone, from bytes in pieces of any size.

libsndfile cannot stand in here: it trusts a header's sizes, and on a pipe it waits to fill a block.
"""

import io
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
import soundfile

from voxgauge.audio.decoded import Block

SAMPLE_BYTES = {
    "alaw": 1,
    "ulaw": 1,
    "u8": 1,
    "s16le": 2,
    "s16be": 2,
    "s24le": 3,
    "s32le": 4,
    "f32le": 4,
    "f64le": 8,
}
_SUBTYPES = {"alaw": "ALAW", "ulaw": "ULAW", "u8": "PCM_U8"}
_DTYPES = {"s16le": "<i2", "s16be": ">i2", "s32le": "<i4", "f32le": "<f4", "f64le": "<f8"}


@cache
def _values_of_bytes(subtype: str) -> Block:
    codes = io.BytesIO(bytes(range(256)))
    values: Block = soundfile.read(
        codes, dtype="float32", samplerate=8000, channels=1, format="RAW", subtype=subtype
    )[0]
    return values


def _decode(data: bytes, encoding: str) -> Block:
    if encoding in _SUBTYPES:
        return _values_of_bytes(_SUBTYPES[encoding]).take(np.frombuffer(data, np.uint8))
    if encoding == "s24le":
        widened = np.zeros((len(data) // 3, 4), np.uint8)
        widened[:, 1:] = np.frombuffer(data, np.uint8).reshape(-1, 3)
        return _decode(widened.tobytes(), "s32le")
    stored = np.frombuffer(data, _DTYPES[encoding])
    samples = stored.astype(np.float32)
    if stored.dtype.kind == "i":
        samples *= 2.0 ** (1 - 8 * stored.itemsize)
    return samples


def decode(pieces: Iterable[bytes], encoding: str, channels: int) -> Iterator[Block]:
    frame_bytes, rest = SAMPLE_BYTES[encoding] * channels, b""
    for piece in pieces:
        data = rest + piece
        whole = len(data) - len(data) % frame_bytes
        rest = data[whole:]
        if whole:
            yield _decode(data[:whole], encoding).reshape(-1, channels)
