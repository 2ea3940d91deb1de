"""Reads where a party wants its audio sent, and in what encodings, from SDP (RFC 8866)."""

import re
from dataclasses import dataclass, field

from voxgauge.capture.addresses import Endpoint, parse_address
from voxgauge.capture.payloads import Encoding, parse_encoding

MOST_SECTIONS = 16
MOST_CANDIDATES = 32

_LINE = re.compile(r"^([cma])=([^\r\n]*)", re.MULTILINE)
_NUMBER = re.compile(r"[0-9]{1,10}(?![0-9])")
_NOWHERE = ("0.0.0.0", "::")  # An older way to put a call on hold.


@dataclass
class Audio:
    """An `m=audio` section."""

    port: int = 0
    address: bytes | None = None
    is_secure: bool = False
    is_held: bool = False
    """Audio is not to flow both ways."""
    candidates: list[Endpoint] = field(default_factory=list)
    """Other places where ICE may have it sent."""
    encodings: dict[int, Encoding] = field(default_factory=dict)
    ssrc: int | None = None
    """That which the party will send with, if it says."""

    @property
    def endpoints(self) -> list[Endpoint]:
        return [(self.address, self.port), *self.candidates] if self.address else self.candidates


def _number(text: str) -> int:
    match = _NUMBER.match(text)
    return int(match[0]) if match else 0


def _read_attribute(audio: Audio, text: str) -> None:
    name, _, value = text.strip().partition(":")
    name, words = name.lower(), value.split()
    if name in ("sendrecv", "sendonly", "recvonly", "inactive"):
        audio.is_held = name != "sendrecv"
    elif name == "rtpmap" and len(words) > 1 and words[0].isdigit():
        if (number := _number(words[0])) < 128 and (encoding := parse_encoding(words[1])):
            audio.encodings[number] = encoding
    elif name == "ssrc" and words:
        audio.ssrc = audio.ssrc or _number(words[0])
    elif name == "candidate" and len(words) > 5 and len(audio.candidates) < MOST_CANDIDATES:
        is_for_rtp = words[1] == "1"
        if is_for_rtp and (address := parse_address(words[4])):
            audio.candidates.append((address, _number(words[5])))


def parse(body: bytes) -> list[Audio]:
    """The audio sections that are not refused. Lines that make no sense are passed over."""
    session = current = Audio()
    sections: list[Audio] = []
    for kind, text in _LINE.findall(body.decode("latin-1")):
        words = text.split()
        if kind == "a":
            _read_attribute(current, text)
        elif kind == "c" and len(words) > 2:
            current.is_held |= words[2] in _NOWHERE
            current.address = None if words[2] in _NOWHERE else parse_address(words[2])
        elif kind == "m":
            current = Audio(address=session.address, is_held=session.is_held)
            if len(words) > 2 and words[0].lower() == "audio" and len(sections) < MOST_SECTIONS:
                current.port, current.is_secure = _number(words[1]), "SAVP" in words[2].upper()
                sections.append(current)
    return [section for section in sections if section.port]
