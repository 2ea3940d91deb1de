"""Decodes the bare streams of frames that telephones and phone systems write."""

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

import numpy as np

from voxgauge.audio.decoded import CUT_OFF, DAMAGED, Decoded, Loss
from voxgauge.audio.decoders import decode_stream, with_either, with_ffmpeg
from voxgauge.audio.frames import Frame, Framing, decode_runs
from voxgauge.audio.lookahead import Lookahead
from voxgauge.audio.raw import RawForm
from voxgauge.audio.storage import Input
from voxgauge.errors import AudioError

_AAC_RATES_HZ = (
    96000,
    88200,
    64000,
    48000,
    44100,
    32000,
    24000,
    22050,
    16000,
    12000,
    11025,
    8000,
    7350,
)
# magic: the size of each type of frame, with its header (RFC 4867, section 5)
AMR_FRAME_BYTES = {
    b"#!AMR\n": dict(enumerate([13, 14, 16, 18, 20, 21, 27, 32, 6])) | {15: 1},
    b"#!AMR-WB\n": dict(enumerate([18, 24, 33, 37, 41, 47, 51, 59, 61, 6])) | {14: 1, 15: 1},
}
_G723_FRAME_BYTES = (24, 20, 4, 1)
_ASTERISK_HEADER_BYTES = 6
_G729_FRAME_BYTES = 10
# Out of step, half of all frames fail their parity check. A file in step has none that fail.
_G729_FAILURES, _G729_SPAN_FRAMES = 8, 50


@lru_cache(maxsize=4096)
def _adts_frame(head: bytes) -> Frame | None:
    rate, size = head[2] >> 2 & 15, int.from_bytes(head[3:6]) >> 5 & 0x1FFF
    if head[0] != 0xFF or head[1] & 0xF6 != 0xF0 or rate >= len(_AAC_RATES_HZ) or size < 8:
        return None
    seconds = 1024 * (head[6] % 4 + 1) / _AAC_RATES_HZ[rate]
    return Frame(size, seconds, (head[2] & 0xFD, head[3] >> 6))


ADTS = Framing(7, _adts_frame, rb"\xff[\xf0\xf1\xf8\xf9]")


def decode_aac(file: Input) -> Decoded:
    return decode_runs(
        file, ADTS, lambda run: with_ffmpeg(Lookahead(run), "aac", is_pipe=file.is_pipe)
    )


def decode_amr(file: Input, magic: bytes) -> Decoded:
    # A header of zero would be a frame marked as bad, but is far likelier to be damage.
    frames = {
        bytes([kind << 3 | quality]): Frame(size, 0.02)
        for kind, size in AMR_FRAME_BYTES[magic].items()
        for quality in (4, 0)
        if kind or quality
    }
    framing = Framing(1, frames.get, b"[%b]" % re.escape(b"".join(frames)), proof_frames=6)

    def decode(run: Iterable[bytes]) -> Decoded:
        return with_ffmpeg(Lookahead(itertools.chain([magic], run)), "amr", is_pipe=file.is_pipe)

    file.skip(len(magic))
    return decode_runs(file, framing, decode)


_GSM = Framing(
    1, {bytes([0xD0 + low]): Frame(33, 0.02) for low in range(16)}.get, rb"[\xd0-\xdf]", 6
)
_G723 = Framing(1, lambda head: Frame(_G723_FRAME_BYTES[head[0] & 3], 0.03), rb".", 1)


def _asterisk_g723_frame(head: bytes) -> Frame | None:
    """Asterisk writes a delay of 4 bytes and a size of 2 before each packet."""
    size, own = int.from_bytes(head[4:6]), _G723_FRAME_BYTES[head[6] & 3]
    if head[0] or not own <= size <= 240 or (size % 4 and size != 1):
        return None
    return Frame(_ASTERISK_HEADER_BYTES + size, 0.03 * (size // own))


_ASTERISK_G723 = Framing(7, _asterisk_g723_frame, rb"\0...\0[\1-\xf0]", 4)


def _without_asterisk_headers(run: Iterable[bytes]) -> Iterator[bytes]:
    for data in run:
        at = 0
        while at < len(data):
            start = at + _ASTERISK_HEADER_BYTES
            at = start + int.from_bytes(data[start - 2 : start])
            yield data[start:at]


class _G729:
    """The bytes of a G.729 stream, checked to be frames of speech and nothing else.

    Annex B puts frames of 2 bytes among them, and leaves out the pauses that those announce. A raw
    file records neither where the short frames are nor how long the pauses were.
    """

    def __init__(self, file: Lookahead) -> None:
        self._file = file
        self.losses: list[Loss] = []

    def __iter__(self) -> Iterator[bytes]:
        failures, count = np.zeros(0, np.intp), 0
        while len(data := self._file.ready(_G729_FRAME_BYTES)) >= _G729_FRAME_BYTES:
            data = self._file.read(len(data) - len(data) % _G729_FRAME_BYTES)
            frames = np.frombuffer(data, np.uint8).reshape(-1, _G729_FRAME_BYTES)
            # One bit makes the parity of the top 6 bits of the first pitch delay odd.
            fails = np.bitwise_count(frames[:, 2] & 0x3F | (frames[:, 3] & 0x20) << 1) % 2 == 0
            if fails.any():
                self.losses = [Loss(DAMAGED)]
            failures = np.r_[
                failures[-_G729_FAILURES:], count + np.flatnonzero(fails & frames.any(1))
            ]
            if (failures[_G729_FAILURES:] - failures[:-_G729_FAILURES] < _G729_SPAN_FRAMES).any():
                raise AudioError(
                    "its G.729 frames fall out of step, as they do after damage or a silence frame "
                    "of Annex B; a raw file does not keep the pauses of Annex B, so record with "
                    "annexb=no, or score a capture of the call"
                )
            count += len(frames)
            yield data
        if self._file.skip(_G729_FRAME_BYTES):
            self.losses.append(Loss(CUT_OFF))


def decode_raw(file: Input, form: RawForm) -> Decoded:
    """Consumes the whole file."""

    def decode(pieces: Iterable[bytes]) -> Decoded:
        return with_ffmpeg(Lookahead(pieces), form.encoding, is_pipe=file.is_pipe)

    if form.encoding == "vox":
        with file.stored() as stored:
            yield from with_either(stored, form)
    elif form.encoding == "gsm":
        yield from decode_runs(file, _GSM, partial(decode_stream, raw=form, is_pipe=file.is_pipe))
    elif form.encoding == "g723" and _ASTERISK_G723.begins_within(file, 1024):
        yield from decode_runs(
            file, _ASTERISK_G723, lambda run: decode(_without_asterisk_headers(run))
        )
    elif form.encoding == "g723":
        yield from decode_runs(file, _G723, decode)
    elif form.encoding == "g729":
        yield from decode(checked := _G729(file))
        yield from checked.losses
    else:
        yield from decode(file)
