"""Decodes through libsndfile. Files must be the operating system's, for the reason in `storage`."""

import os
import re
from collections.abc import Iterator
from typing import BinaryIO, Self

import numpy as np
import soundfile

from voxgauge.audio.decoded import (
    BLOCK_SAMPLES,
    CUT_OFF,
    DAMAGED,
    Decoded,
    Loss,
    Sound,
    check_layout,
)
from voxgauge.audio.lookahead import TO_THE_END
from voxgauge.audio.raw import SNDFILE_ENCODINGS, RawForm

_UNKNOWN_FRAMES = (1 << 63) - 1
_SYSTEM_ERROR = 2
# libsndfile shortens a size to fit the file, and says so only in its log.
_SHORTENED = re.compile(r"(?:SSND|data|Data Size|riff|BODY) *: (\d+) \(should be (\d+)\)")


class _Forwards(soundfile.SoundFile):  # type: ignore[misc]
    """Keeps soundfile from seeking after each read, which fails in a FLAC of unknown length."""

    # Python discards a Ctrl-C that arrives while it runs a finaliser, so this one runs no Python.
    __del__ = staticmethod(tuple)

    def seekable(self) -> bool:
        return False


class Decoder:
    """Raises LibsndfileError for a form that libsndfile lacks."""

    def __init__(self, file: BinaryIO, raw: RawForm | None = None) -> None:
        file.seek(0)
        form = (raw.rate_hz, 1, SNDFILE_ENCODINGS[raw.encoding], None, "RAW") if raw else ()
        self._sound = _Forwards(os.dup(file.fileno()), "r", *form)
        self.frames_read = 0
        self.failed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sound.close()

    def sounds(self, most_frames: int = TO_THE_END) -> Iterator[Sound]:
        """If it meets damage, it ends there and sets `failed`."""
        sound = self._sound
        check_layout(sound.samplerate, sound.channels)
        frames = min(most_frames, sound.frames)
        yield Sound(sound.samplerate, np.zeros((0, sound.channels), np.float32))
        while self.frames_read < frames and not self.failed:
            size = min(BLOCK_SAMPLES // sound.channels, frames - self.frames_read)
            buffer = np.empty((size, sound.channels), np.float32)
            try:
                block = sound.read(out=buffer)
            except soundfile.LibsndfileError as error:
                if error.code == _SYSTEM_ERROR:
                    raise
                self.failed = True
                # What came before the damage is in the buffer. Only FLAC can say how much that is.
                block = buffer[: sound.tell() - self.frames_read if sound.format == "FLAC" else 0]
            if not len(block):
                break
            self.frames_read += len(block)
            yield Sound(sound.samplerate, block)

    def decode(self, most_frames: int = TO_THE_END) -> Decoded:
        """The sounds, and a loss if libsndfile knows that they are not all."""
        yield from self.sounds(most_frames)
        frames = min(most_frames, self._sound.frames)
        shortened = _SHORTENED.findall(self._sound.extra_info)
        if self.failed:
            yield Loss(DAMAGED)
        elif self.frames_read < frames < _UNKNOWN_FRAMES or any(
            int(a) > int(b) + 1 for a, b in shortened
        ):
            yield Loss(CUT_OFF)
