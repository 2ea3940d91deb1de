"""Tells whether an Ogg file is whole, which neither decoder reports."""

import os
from typing import BinaryIO

_HEADER_BYTES = 27
_MAX_PAGE_BYTES = _HEADER_BYTES + 255 + 255 * 255
_END_OF_STREAM = 4


def is_cut_off(file: BinaryIO) -> bool:
    """A whole file's last page is complete, and marked as the last (RFC 3533, section 6)."""
    file.seek(max(file.seek(0, os.SEEK_END) - _MAX_PAGE_BYTES, 0))
    tail = file.read(_MAX_PAGE_BYTES)
    page = tail[max(tail.rfind(b"OggS\0"), 0) :]
    if len(page) < _HEADER_BYTES:
        return True
    body = _HEADER_BYTES + page[_HEADER_BYTES - 1]
    return len(page) < body + sum(page[_HEADER_BYTES:body]) or not page[5] & _END_OF_STREAM
