"""Reads the little of a SIP message (RFC 3261) that is needed to follow a call.

dpkt's reader is not used, since it refuses compact header names and a body that is cut short.
"""

import re
from dataclasses import dataclass

MOST_MESSAGE_BYTES = 1 << 18
MOST_TEXT_CHARACTERS = 256

START_LINE = re.compile(
    rb"^(?:SIP/2\.0 +([1-6]\d\d)[^\n]{0,256}|([A-Z]{1,16}) +\S{1,4096} +SIP/2\.0 *\r?)\n",
    re.MULTILINE,
)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_HEADER = re.compile(rb"\n(call-id|from|to|cseq|content-length|[iftl])[ \t]*:([^\r\n]*)", re.I)
_LONG_NAMES = {b"i": b"call-id", b"f": b"from", b"t": b"to", b"l": b"content-length"}
_TAG = re.compile(rb";[ \t]{0,8}tag[ \t]{0,8}=[ \t]{0,8}([^;\s]+)", re.I)
_URI = re.compile(rb"(?:sips?|tel):[^>;?\s]+", re.I)
# The body may have other parts, such as ISUP, each after a line that begins with two hyphens.
_SDP = re.compile(rb"^v=0.*?(?=\n--|\Z)", re.MULTILINE | re.DOTALL)


def _text(raw: bytes) -> str:
    """With nothing that could move a terminal's cursor or begin a line."""
    text = raw.strip().decode(errors="replace")[:MOST_TEXT_CHARACTERS]
    return text if text.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in text)


@dataclass(frozen=True, slots=True)
class NameAddress:
    """The value of a From or To header."""

    raw: bytes

    @property
    def tag(self) -> bytes | None:
        match = _TAG.search(self.raw, self.raw.rfind(b">") + 1)
        return match[1] if match else None

    @property
    def uri(self) -> str | None:
        match = _URI.search(self.raw, max(self.raw.rfind(b"<"), 0))
        return _text(match[0]) if match else None


@dataclass(frozen=True, slots=True)
class Message:
    method: str
    """For a response, that of its request."""
    status: int | None
    """None for a request."""
    call_id: str
    sender: NameAddress
    recipient: NameAddress
    sdp: bytes | None


def head_size(data: bytes | bytearray, searched: int = 0) -> int | None:
    """Up to the body, or None if the headers do not end. They did not in the first `searched`."""
    blank = _BLANK_LINE.search(data, max(searched - 2, 0))
    return blank.end() if blank else None


def _headers(head: bytes) -> dict[bytes, bytes]:
    """Those that matter. Of two with one name, the first counts."""
    found = reversed(_HEADER.findall(_FOLD.sub(b" ", head)))
    return {_LONG_NAMES.get(name.lower(), name.lower()): value.strip() for name, value in found}


def body_size(head: bytes) -> int:
    length = _headers(head).get(b"content-length", b"")
    return int(length[:20]) if length.isdigit() else 0


def parse(data: bytes) -> Message | None:
    if not (start := START_LINE.match(data)):
        return None
    body_start = head_size(data)
    headers = _headers(data[:body_start])
    method = start[2] or headers.get(b"cseq", b"").lstrip(b"0123456789 \t")
    if not (call_id := _text(headers.get(b"call-id", b""))):
        return None
    sdp = _SDP.search(data, body_start) if body_start else None
    return Message(
        method.decode("latin-1").upper(),
        int(start[1]) if start[1] else None,
        call_id,
        NameAddress(headers.get(b"from", b"")),
        NameAddress(headers.get(b"to", b"")),
        sdp[0] if sdp else None,
    )
