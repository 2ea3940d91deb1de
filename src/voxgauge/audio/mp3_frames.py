"""The frames of MPEG audio, layers I to III (ISO/IEC 11172-3 and 13818-3)."""

import bisect
import itertools
import re
from functools import lru_cache
from typing import NamedTuple

from voxgauge.audio.frames import Frame, Framing

# (whether it is MPEG-1, layer): bit rates from index 1 on
_KBPS = {
    (True, 1): (32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448),
    (True, 2): (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    (True, 3): (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    (False, 1): (32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256),
    (False, 2): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (False, 3): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}
MAX_RESERVOIR_BYTES = 511
# Huffman coding gives runs of zeros to the rarest values, so no encoder writes so long a one.
_ZEROED = bytes(40)
_ZEROS = re.compile(_ZEROED + b"+")


class Layout(NamedTuple):
    rate_hz: int
    channels: int
    layer: int
    frame_samples: int

    @property
    def is_mpeg_1(self) -> bool:
        return self.rate_hz >= 32000

    @property
    def side_bytes(self) -> int:
        """Of the side information that follows a header in layer III."""
        return ((9, 17), (17, 32))[self.is_mpeg_1][self.channels - 1]


@lru_cache(maxsize=4096)
def _parse(head: bytes) -> Frame | None:
    version, layer = head[1] >> 3 & 3, 4 - (head[1] >> 1 & 3)
    bit_rate, rate, padding = head[2] >> 4, head[2] >> 2 & 3, head[2] >> 1 & 1
    if head[:2] < b"\xff\xe0" or version == 1 or layer == 4 or bit_rate in (0, 15) or rate == 3:
        return None
    is_mpeg_1 = version == 3
    rate_hz = (44100, 48000, 32000)[rate] >> {3: 0, 2: 1, 0: 2}[version]
    samples = {1: 384, 2: 1152, 3: 1152 if is_mpeg_1 else 576}[layer]
    slot_bytes = 4 if layer == 1 else 1
    slots = samples * 125 * _KBPS[is_mpeg_1, layer][bit_rate - 1] // (rate_hz * slot_bytes)
    layout = Layout(rate_hz, 1 if head[3] >> 6 == 3 else 2, layer, samples)
    return Frame((slots + padding) * slot_bytes, samples / rate_hz, layout)


# The Shine encoder writes whole words, and drops the odd bytes of its last frame.
FRAMING = Framing(
    4, _parse, rb"\xff[\xe2-\xe7\xf2-\xf7\xfa-\xff][\x10-\xeb]", proof_frames=4, unflushed_bytes=3
)


class Length(NamedTuple):
    """What an encoder states in a first frame that holds no sound."""

    frames: int
    delay: int = 0
    padding: int = 0


def stated_length(frame: bytes, layout: Layout) -> Length | None:
    if frame[36:40] == b"VBRI":
        return Length(int.from_bytes(frame[50:54]))
    at = 4 + layout.side_bytes
    if frame[at : at + 4] not in (b"Xing", b"Info") or any(frame[6:at]):
        return None
    flags = int.from_bytes(frame[at + 4 : at + 8])
    frames = int.from_bytes(frame[at + 8 : at + 12]) if flags & 1 else 0
    at += 8 + sum(size for bit, size in enumerate((4, 4, 100, 4)) if flags >> bit & 1)
    trims = int.from_bytes(frame[at + 21 : at + 24]) if any(frame[at : at + 1]) else 0
    return Length(frames, trims >> 12, trims & 0xFFF)


def silent_frame(like: bytes) -> bytes:
    """At the lowest bit rate, so that libsndfile's guess of the length is never too short."""
    head = bytes([0xFF, like[1] | 1, like[2] & 0x0C | 0x10, like[3]])
    frame = _parse(head)
    assert frame
    return head.ljust(frame.size, b"\0")


def _side(frame: bytes, layout: Layout) -> slice:
    start = 4 if frame[1] & 1 else 6  # A checksum may come first.
    return slice(start, start + layout.side_bytes)


def _pointer_bits(layout: Layout) -> int:
    return 9 if layout.is_mpeg_1 else 8


def _bytes_before(frame: bytes, layout: Layout) -> int:
    """How far back in earlier frames, in their reservoir, this frame's data begins."""
    return int.from_bytes(frame[_side(frame, layout)][:2]) >> 16 - _pointer_bits(layout)


def _data_bytes(frame: bytes, layout: Layout) -> int:
    side, channels = int.from_bytes(frame[_side(frame, layout)]), layout.channels
    count, granule_bits = (2 * channels, 59) if layout.is_mpeg_1 else (channels, 63)
    return sum(side >> granule_bits * (n + 1) - 12 & 0xFFF for n in range(count)) // 8


def _silenced(frame: bytes, layout: Layout, bytes_before: int) -> bytes:
    """It keeps its place in the reservoir, on which later frames draw."""
    side = _side(frame, layout)
    pointer = (bytes_before << 16 - _pointer_bits(layout)).to_bytes(2)
    return frame[: side.start] + pointer.ljust(layout.side_bytes, b"\0") + frame[side.stop :]


def without_lost_reservoir(frames: list[bytes], layout: Layout) -> list[bytes]:
    """Silences the frames whose data begins before the first."""
    mended, held = list(frames), 0
    for index, frame in enumerate(frames):
        if layout.layer != 3 or held >= MAX_RESERVOIR_BYTES:
            break
        if _bytes_before(frame, layout) > held:
            mended[index] = _silenced(frame, layout, held)
        held += len(frame) - _side(frame, layout).stop
    return mended


def silence_zeroed(frames: list[bytes], layout: Layout) -> list[int]:
    """Silences the frames whose data has been overwritten with zeros, and returns their indices."""
    if layout.layer != 3 or _ZEROED not in b"".join(frames):
        return []
    bodies = [frame[_side(frame, layout).stop :] for frame in frames]
    starts, data = [0, *itertools.accumulate(map(len, bodies))], b"".join(bodies)
    zeroed: set[int] = set()
    for run in _ZEROS.finditer(data):
        last = bisect.bisect(starts, run.end() + MAX_RESERVOIR_BYTES, hi=len(frames))
        overlaps = {}
        for index in range(bisect.bisect(starts, run.start()) - 1, last):
            start = starts[index] - _bytes_before(frames[index], layout)
            end = start + _data_bytes(frames[index], layout)
            overlaps[index] = max(min(end, run.end()) - max(start, run.start()), 0)
        # Zeros between one frame's data and the next's are padding.
        if sum(overlaps.values()) >= len(_ZEROED):
            zeroed.update(index for index, size in overlaps.items() if size)
    for index in zeroed:
        frames[index] = _silenced(frames[index], layout, _bytes_before(frames[index], layout))
    return sorted(zeroed)
