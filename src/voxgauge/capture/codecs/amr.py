"""Takes the frames of AMR and AMR-WB out of their RTP payloads (RFC 4867, section 4)."""

from typing import NamedTuple

FRAME_S = 0.02
NO_DATA = 15


class Family(NamedTuple):
    frame_bits: dict[int, int]
    """By frame type."""
    silence_type: int
    lost_type: int


NARROWBAND = Family(
    {**dict(enumerate([95, 103, 118, 134, 148, 159, 204, 244, 39])), NO_DATA: 0}, 8, NO_DATA
)
WIDEBAND = Family(
    {**dict(enumerate([132, 177, 253, 285, 317, 365, 397, 461, 477, 40])), 14: 0, NO_DATA: 0}, 9, 14
)
FAMILIES = {"AMR": NARROWBAND, "AMR-WB": WIDEBAND}

_MOST_FRAMES = 16
_PAYLOADS_TO_TRY = 32


def header(frame_type: int) -> bytes:
    """Of a good frame, in the storage format of the RFC's section 5."""
    return bytes([frame_type << 3 | 4])


def frames(payload: bytes, family: Family, is_octet_aligned: bool) -> list[bytes] | None:
    """In the storage format. None if the payload's size is not what its contents call for."""
    bits, left = int.from_bytes(payload), 8 * len(payload)

    def take(count: int) -> int:
        nonlocal left
        left -= count
        value = bits >> max(left, 0) & ((1 << count) - 1)
        left -= left % 8 if is_octet_aligned else 0
        return value

    take(4)  # The mode that the sender asks to receive.
    entries = [take(6)]
    while entries[-1] & 0x20 and len(entries) <= _MOST_FRAMES:
        entries.append(take(6))
    found = []
    for entry in entries:
        frame_type, is_good = entry >> 1 & 15, entry & 1
        if (size := family.frame_bits.get(frame_type)) is None:
            return None
        body = (take(size) << -size % 8).to_bytes((size + 7) // 8)
        found.append(header(frame_type) + body if is_good else header(family.lost_type))
    return found if 0 <= left < 8 and len(entries) <= _MOST_FRAMES else None


def packing(payloads: list[bytes], family: Family) -> bool | None:
    """Whether payloads are octet-aligned, or None if most fit neither packing.

    The payloads are asked and not the SDP, which may be absent, or differ from what is sent.
    """
    payloads = payloads[:: len(payloads) // _PAYLOADS_TO_TRY + 1]

    def fit(is_octet_aligned: bool) -> int:
        unpacked = (frames(payload, family, is_octet_aligned) for payload in payloads)
        # Read in the wrong packing, a frame can have the right size, but it is marked as bad.
        return sum(f is not None and f != [header(family.lost_type)] for f in unpacked)

    fits = fit(False), fit(True)
    return fits[1] >= fits[0] if 2 * max(fits) >= len(payloads) else None
