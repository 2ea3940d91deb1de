"""Decodes through libsndfile."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO

import numpy as np
import soundfile

from voxgauge.audio import id3
from voxgauge.audio.decoded import BLOCK_SAMPLES, CUT_OFF, Audio, Block, Notes
from voxgauge.audio.raw import SNDFILE_ENCODINGS, RawForm

_UNKNOWN_FRAMES = (1 << 63) - 1
_SYSTEM_ERROR = 2
_WAV49_BLOCK_BYTES, _WAV49_BLOCK_SAMPLES = 65, 320
_MP3_PADDING_BYTES = 4096  # The frames that an encoder adds at the end, and a tag.
# libsndfile shortens a size to fit the file, and says so only in its log.
_SHORTENED = re.compile(r"(?:SSND|data|Data Size|riff) *: (\d+) \(should be (\d+)\)")
_SPHERE_COUNT = re.compile(rb"NIST_1A.*?\nsample_count -i (\d+)", re.DOTALL)


class _Forwards(soundfile.SoundFile):  # type: ignore[misc]
    """Keeps soundfile from seeking after each read, which fails in a FLAC of unknown length."""

    def seekable(self) -> bool:
        return False


def _after_id3(file: BinaryIO) -> bytes:
    """The start of the file proper, where its length is stated."""
    file.seek(0)
    file.seek(id3.tag_bytes(file.read(id3.HEADER_BYTES)))
    return file.read(1024)


class Decoder:
    """Takes a file that can seek. Raises LibsndfileError for a form that libsndfile lacks."""

    def __init__(self, file: BinaryIO, raw: RawForm | None, stack: ExitStack) -> None:
        self._file, self._head = file, _after_id3(file)
        file.seek(0)
        # Given an object, libsndfile reads by calling back into Python, where errors are swallowed.
        source = os.dup(file.fileno()) if isinstance(file, io.FileIO) else file
        form = (raw.rate_hz, 1, SNDFILE_ENCODINGS[raw.encoding], None, "RAW") if raw else ()
        self._sound = stack.enter_context(_Forwards(source, "r", *form))
        self._is_guess = self._sound.format == "MP3" and not re.search(b"Xing|Info", self._head)
        self.frames_read = 0

    def audio(self, notes: Notes, wav_bytes: int | None = None) -> Audio:
        """`wav_bytes` is the size of the data, if the file is a WAV."""
        sound, frames = self._sound, self._sound.frames
        if wav_bytes is not None and sound.subtype == "GSM610":
            # After an odd number of blocks, it decodes the padding byte as one more: a loud burst.
            frames = min(frames, wav_bytes // _WAV49_BLOCK_BYTES * _WAV49_BLOCK_SAMPLES)
        return Audio(sound.samplerate, sound.channels, self._blocks(frames, notes), notes)

    def stopped_early(self) -> bool:
        """In an MP3 it stops at the length that the first frame states, or else suggests."""
        if self._sound.format != "MP3":
            return False
        position = self._file.tell()
        unread = self._file.seek(0, os.SEEK_END) - position
        return unread > (id3.VERSION_1_BYTES if self._is_guess else _MP3_PADDING_BYTES)

    def _is_cut_off(self, frames: int) -> bool:
        if count := _SPHERE_COUNT.match(self._head):
            return self.frames_read < int(count[1])
        if self.frames_read < frames < _UNKNOWN_FRAMES:
            return not self._is_guess
        return any(int(a) > int(b) + 1 for a, b in _SHORTENED.findall(self._sound.extra_info))

    def _blocks(self, frames: int, notes: Notes) -> Iterator[Block]:
        sound = self._sound
        buffer = np.empty((BLOCK_SAMPLES // sound.channels, sound.channels), np.float32)
        try:
            while len(block := sound.read(out=buffer[: frames - self.frames_read])):
                self.frames_read += len(block)
                yield block
        except soundfile.LibsndfileError as error:
            # This is how a FLAC file that is cut off ends. What came before is in the buffer.
            if sound.format != "FLAC" or error.code == _SYSTEM_ERROR or not (end := sound.tell()):
                raise
            yield buffer[: end - self.frames_read]
            notes.append(
                f"the file is cut off or damaged at {end / sound.samplerate:.1f} s, "
                "so only what comes before is scored"
            )
            return
        if self._is_cut_off(frames):
            notes.append(CUT_OFF)
