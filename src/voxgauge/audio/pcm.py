"""Decodes linear PCM and G.711, whose samples stand alone, from bytes in pieces of any size.

libsndfile cannot stand in here: it trusts a header's sizes, and on a pipe it waits to fill a block.
"""

import io
from collections.abc import Iterable
from functools import cache

import numpy as np
import soundfile

from voxgauge.audio.decoded import Block, Decoded, Sound

SAMPLE_BYTES = {"alaw": 1, "ulaw": 1, "u8": 1, "s8": 1} | {
    f"{kind}{bits}{order}": bits // 8
    for kind, sizes in (("s", (16, 24, 32, 64)), ("f", (32, 64)))
    for bits in sizes
    for order in ("le", "be")
}
_SUBTYPES = {"alaw": "ALAW", "ulaw": "ULAW", "u8": "PCM_U8", "s8": "PCM_S8"}


def linear(sample_bytes: int, order: str, *, is_float: bool = False) -> str | None:
    """The name of a signed encoding, if there is one. `order` is "le" or "be"."""
    name = f"{'f' if is_float else 's'}{8 * sample_bytes}{order if sample_bytes > 1 else ''}"
    return name if name in SAMPLE_BYTES else None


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
    size, is_little = SAMPLE_BYTES[encoding], encoding.endswith("le")
    if size == 3:
        widened = np.zeros((len(data) // 3, 4), np.uint8)
        widened[:, is_little : is_little + 3] = np.frombuffer(data, np.uint8).reshape(-1, 3)
        return _decode(widened.tobytes(), encoding.replace("24", "32"))
    order = "<" if is_little else ">"
    if encoding.startswith("f"):
        with np.errstate(all="ignore"):  # The core refuses floats that are out of range, by name.
            return np.frombuffer(data, f"{order}f{size}").astype(np.float32)
    samples = np.frombuffer(data, f"{order}i{size}").astype(np.float32)
    samples *= 2.0 ** (1 - 8 * size)
    return samples


def decode(pieces: Iterable[bytes], encoding: str, rate_hz: int, channels: int) -> Decoded:
    # A pipe's first samples may be long in coming.
    yield Sound(rate_hz, np.zeros((0, channels), np.float32))
    frame_bytes, rest = SAMPLE_BYTES[encoding] * channels, b""
    for piece in pieces:
        data = rest + piece
        whole = len(data) - len(data) % frame_bytes
        rest = data[whole:]
        if whole:
            yield Sound(rate_hz, _decode(data[:whole], encoding).reshape(-1, channels))
