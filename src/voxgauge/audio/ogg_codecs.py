"""How many samples each packet of an Ogg stream holds, without decoding it.

Comparing their sum with the pages' timestamps shows where time has been skipped.
"""

from collections.abc import Callable
from dataclasses import dataclass

from voxgauge.audio import flac
from voxgauge.errors import AudioError

# The samples at 48 kHz in a frame, for each configuration (RFC 6716, section 3.1).
_OPUS_FRAME_SAMPLES = (480, 960, 1920, 2880) * 3 + (480, 960) * 2 + (120, 240, 480, 960) * 4
_VORBIS_MODE_BITS = 41


@dataclass(frozen=True)
class Codec:
    name: str
    rate_hz: int
    """At which timestamps count."""
    count: Callable[[list[bytes]], list[int]]
    """The samples in each of the next packets."""
    least_gap: int
    """Timestamps can be out by fewer samples than this."""
    skipped: int = 0
    """The samples that a decoder leaves out at the start."""


def _opus_samples(packets: list[bytes]) -> list[int]:
    return [
        _OPUS_FRAME_SAMPLES[packet[0] >> 3]
        * ((1, 2, 2)[packet[0] & 3] if packet[0] & 3 < 3 else sum(packet[1:2]) & 0x3F)
        if packet
        else 0
        for packet in packets
    ]


def _vorbis_long_modes(setup: bytes) -> list[bool]:
    """Whether each mode has long blocks.

    The modes end the setup header, after their count (Vorbis I, section 4.2.4). Each has 32 bits
    that are zero, so they can be found from the end without parsing the codebooks before them.
    """
    bits = int.from_bytes(setup[-400:], "little")
    at = bits.bit_length() - 1  # The framing bit.
    modes: list[bool] = []
    found = [False]
    while (at := at - _VORBIS_MODE_BITS) >= 6 and not bits >> at + 1 & 0xC0_FFFF_FFFF:
        modes.insert(0, bool(bits >> at & 1))
        if (bits >> at - 6 & 0x3F) + 1 == len(modes):
            found = list(modes)
    return found


def _vorbis(headers: list[bytes]) -> Codec:
    short, long = (1 << exponent for exponent in (headers[0][28] & 15, headers[0][28] >> 4))
    sizes = [long if is_long else short for is_long in _vorbis_long_modes(headers[2])]
    mask = (1 << (len(sizes) - 1).bit_length()) - 1
    before = 0

    def count(packets: list[bytes]) -> list[int]:
        nonlocal before
        counts = []
        for packet in packets:
            size = sizes[(packet[0] >> 1 & mask) % len(sizes)] if packet else 0
            counts.append((before + size) // 4 if before and size else 0)
            before = size or before
        return counts

    return Codec("vorbis", int.from_bytes(headers[0][12:16], "little"), count, long)


def _flac_samples(packets: list[bytes]) -> list[int]:
    return [header.samples if (header := flac.frame_header(p[:16])) else 0 for p in packets]


def _number(packet: bytes, at: int, size: int = 4) -> int:
    return int.from_bytes(packet[at : at + size], "little")


def header_packets(first: bytes) -> int:
    """How many packets precede the audio of a stream that begins so, or 0 if it has none."""
    if first.startswith(b"Speex   "):
        return 2 + _number(first, 68)
    if first.startswith(b"\x7fFLAC"):
        return 1 + max(int.from_bytes(first[7:9]), 1)
    return 2 if first.startswith(b"OpusHead") else 3 * first.startswith(b"\1vorbis")


def codec_of(headers: list[bytes]) -> Codec:
    first = headers[0]
    if first.startswith(b"OpusHead"):
        return Codec("opus", 48000, _opus_samples, 400, _number(first, 10, 2))
    if len(first) < 30:
        raise AudioError("not readable as audio: its Ogg header is damaged")
    if first.startswith(b"Speex"):
        samples = _number(first, 56) * max(_number(first, 64), 1)
        return Codec(
            "speex", _number(first, 36), lambda packets: [samples] * len(packets), samples * 3 // 4
        )
    if first.startswith(b"\x7fFLAC"):
        rate_hz = int.from_bytes(first[27:30]) >> 4
        return Codec("flac", rate_hz, _flac_samples, rate_hz // 100)
    return _vorbis(headers)
