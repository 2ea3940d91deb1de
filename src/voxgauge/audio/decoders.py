"""Chooses between libsndfile, which is always there, and FFmpeg, which is an extra."""

from collections.abc import Iterable
from typing import BinaryIO

import soundfile

from voxgauge.audio import sndfile
from voxgauge.audio.decoded import Decoded
from voxgauge.audio.lookahead import TO_THE_END, Lookahead
from voxgauge.audio.raw import RawForm
from voxgauge.audio.storage import copy_of
from voxgauge.errors import DependencyError, extra


def with_ffmpeg(
    data: BinaryIO | Lookahead, encoding: str | None = None, *, is_pipe: bool = False
) -> Decoded:
    """`encoding` is a raw one, or the name of a form that is already known.

    A `Lookahead` is read forwards only. With `is_pipe`, no sound is held back to fill a block.
    """
    with extra("ffmpeg", "decoding it"):
        from voxgauge.audio import ffmpeg
    return ffmpeg.decode(data, encoding, is_pipe)


def has_ffmpeg() -> bool:
    try:
        with_ffmpeg(Lookahead([]))
    except DependencyError:
        return False
    return True


def with_either(
    file: BinaryIO, raw: RawForm | None = None, most_frames: int = TO_THE_END
) -> Decoded:
    """Decodes a file from `storage`."""
    try:
        decoder = sndfile.Decoder(file, raw)
    except soundfile.LibsndfileError:
        yield from with_ffmpeg(file, raw.encoding if raw else None)
    else:
        with decoder:
            yield from decoder.decode(most_frames)


def decode_stream(pieces: Iterable[bytes], raw: RawForm | None, is_pipe: bool) -> Decoded:
    """Decodes a form that both may have. Only FFmpeg can do so while a pipe is still open."""
    if is_pipe and has_ffmpeg():
        yield from with_ffmpeg(Lookahead(pieces), raw.encoding if raw else None, is_pipe=True)
    else:
        with copy_of(pieces) as file:
            yield from with_either(file, raw)
