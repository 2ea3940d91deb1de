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


def _split(data: bytes | bytearray) -> tuple[dict[bytes, bytes], int | None]:
    """The headers that matter, and where the body starts if the headers have ended."""
    blank = _BLANK_LINE.search(data)
    head = _FOLD.sub(b" ", bytes(data[: blank.start() if blank else None]))
    found = ((name.lower(), value) for name, value in reversed(_HEADER.findall(head)))
    headers = {_LONG_NAMES.get(name, name): value.strip() for name, value in found}
    return headers, blank.end() if blank else None


def message_size(data: bytes | bytearray) -> int | None:
    """Of the message at the start of a stream, once its headers have all arrived."""
    if not _BLANK_LINE.search(data):
        return None
    headers, body_start = _split(data)
    length = headers.get(b"content-length", b"")
    return (body_start or 0) + (int(length[:20]) if length.isdigit() else 0)


def parse(data: bytes) -> Message | None:
    if not (start := START_LINE.match(data)):
        return None
    headers, body_start = _split(data)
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
