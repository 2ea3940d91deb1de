"""Writes the model format, which csrc/model/model_file.cpp reads and docs/models.md describes."""

import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Entries = dict[str, Any]  # Each is a text, numbers, or bytes.

MAGIC = b"VOXGAUGE"
FORMAT_VERSION = 2
TELEPHONE_RATE_HZ = 8000
_TEXT, _TENSOR, _BLOB = 0, 1, 2


def _words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def _text(text: str) -> bytes:
    return _words(len(text)) + text.encode("ascii")


def _entry(name: str, value: str | bytes | ArrayLike) -> bytes:
    if isinstance(value, str):
        return _text(name) + _words(_TEXT) + _text(value)
    if isinstance(value, bytes):
        return _text(name) + _words(_BLOB, len(value)) + value
    tensor = np.asarray(value, "<f4")
    return _text(name) + _words(_TENSOR, tensor.ndim, *tensor.shape) + tensor.tobytes()


def encode_model(method: str, entries: Entries, model_id: str | None) -> bytes:
    """Without an id, the model gets one made from its contents. Unless the entries give its
    `analysis_rate_hz`, it hears the telephone band."""
    entries = {"analysis_rate_hz": TELEPHONE_RATE_HZ} | entries
    body = b"".join(_entry(name, value) for name, value in entries.items())
    model_id = model_id or f"{method}-{zlib.crc32(body):08x}"
    body = _entry("id", model_id) + _entry("method", method) + body
    return MAGIC + _words(FORMAT_VERSION, len(body), zlib.crc32(body)) + body
