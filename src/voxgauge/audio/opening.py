"""Opens a file or a pipe with the decoder that suits its form."""

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import BinaryIO, cast

import numpy as np
import soundfile

from voxgauge.audio import ogg, pcm, sndfile, wav
from voxgauge.audio.decoded import CUT_OFF, Audio, Block, Notes, UnknownFormError
from voxgauge.audio.lookahead import Lookahead, pieces_of
from voxgauge.audio.raw import FFMPEG_ENCODINGS, SNDFILE_ENCODINGS, RawForm, choose_form
from voxgauge.errors import AudioError, DependencyError, extra

Source = str | os.PathLike[str] | BinaryIO

# Headers that samples do not spell by chance, as they do the sync word of MP3 or AAC.
_HEADER = re.compile(
    rb"(RIFF|RIFX|RF64|BW64)....WAVE|FORM....AIF[FC]|riff\x2e\x91|\.snd\0|caff\0|fLaC|OggS\0|"
    rb"NIST_1A|ID3[\2-\4]\0|#!AMR|....ftyp|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75\x8e\x66",
    re.DOTALL,
)
_SYNC_WORD_SUFFIXES = (".mp3", ".aac")


class _Opener:
    """Decoders that the file needs are closed with `stack`."""

    def __init__(self, file: BinaryIO, stack: ExitStack) -> None:
        self._file, self._stack = file, stack
        self._can_rewind = hasattr(file, "seekable") and file.seekable() and file.tell() == 0
        self._ahead = Lookahead(pieces_of(file))
        self._notes: Notes = []

    def open(self, suffix: str, stated: RawForm | None) -> Audio:
        head = self._ahead.peek(12)
        if wav.MAGIC.match(head):
            return self._wav()
        is_known = bool(_HEADER.match(head)) or suffix in _SYNC_WORD_SUFFIXES
        if not is_known and (form := choose_form(suffix, stated, self._notes)):
            return self._raw(form)
        if not head:
            raise AudioError("not readable as audio: it is empty")
        try:
            if not self._can_rewind:
                return self._ffmpeg(self._ahead)
            if head.startswith(b"OggS") and ogg.is_cut_off(self._file):
                self._notes.append(CUT_OFF)
            return self._either(self._file)
        except (UnknownFormError, DependencyError) as error:
            if is_known:
                raise
            raise AudioError(
                "not readable as audio: it has no header that is known; "
                "if it is raw audio, state its form with --raw (in Python, raw=)"
            ) from error

    def _ffmpeg(self, file: BinaryIO | Lookahead, form: RawForm | None = None) -> Audio:
        with extra("ffmpeg", "decoding it"):
            from voxgauge.audio import ffmpeg
        return ffmpeg.decode(file, form, self._notes, self._stack)

    def _either(self, file: BinaryIO, wav_bytes: int | None = None) -> Audio:
        try:
            decoder = sndfile.Decoder(file, None, self._stack)
        except soundfile.LibsndfileError:
            return self._ffmpeg(file)
        audio = decoder.audio(self._notes, wav_bytes)
        return replace(audio, blocks=itertools.chain(audio.blocks, self._rest(file, decoder)))

    def _rest(self, file: BinaryIO, decoder: sndfile.Decoder) -> Iterator[Block]:
        """What libsndfile has left unread."""
        if decoder.stopped_early():
            done = decoder.frames_read
            for block in self._ffmpeg(file).blocks:
                if done < len(block):
                    yield block[done:]
                done = max(done - len(block), 0)

    def _pcm(self, pieces: Iterable[bytes], form: RawForm) -> Audio:
        blocks = pcm.decode(pieces, form.encoding, form.channels)
        return Audio(form.rate_hz, form.channels, blocks, self._notes)

    def _raw(self, form: RawForm) -> Audio:
        if form.encoding in pcm.SAMPLE_BYTES:
            return self._pcm(self._ahead, form)
        if form.encoding in SNDFILE_ENCODINGS and self._can_rewind:
            return sndfile.Decoder(self._file, form, self._stack).audio(self._notes)
        if form.encoding in FFMPEG_ENCODINGS:
            return self._ffmpeg(self._file if self._can_rewind else self._ahead, form)
        raise AudioError(f"{form.encoding} cannot be read from a pipe; save it as a file")

    def _wav(self) -> Audio:
        header = wav.read_header(self._ahead)
        pieces = wav.read_data(self._ahead, header, self._notes)
        if header.encoding:
            return self._pcm(pieces, RawForm(header.encoding, header.rate_hz, header.channels))
        if not self._can_rewind:
            return self._ffmpeg(Lookahead(itertools.chain([header.rewritten(None)], pieces)))
        size = sum(map(len, pieces))
        if size == header.data_bytes:
            return self._either(self._file, size)
        return self._either(self._mended(size - size % header.block_bytes), size)

    def _mended(self, data_bytes: int) -> BinaryIO:
        """A copy of the WAV file with its true size, since the decoders trust the header's."""
        import tempfile

        self._file.seek(0)
        original = Lookahead(pieces_of(self._file))
        copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        copy.write(wav.read_header(original).rewritten(data_bytes))
        copy.writelines(original.take(data_bytes))
        copy.flush()
        return cast(BinaryIO, copy.raw)


@contextmanager
def open_audio(source: Source, raw: RawForm | None = None) -> Iterator[Audio]:
    """Opens a file. Any failure to read it, then or later, is an AudioError that names it.

    `raw` is the form to read it in if it has no header. Raises DependencyError if only the `ffmpeg`
    extra could read it.
    """
    is_path = isinstance(source, str | os.PathLike)
    name = str(source if is_path else getattr(source, "name", "the file object"))
    try:
        with ExitStack() as stack:
            if isinstance(source, str | os.PathLike):
                if "\0" in name:
                    raise AudioError("a file's name cannot hold a NUL character")
                source = stack.enter_context(open(source, "rb", buffering=0))
            yield _Opener(source, stack).open(os.path.splitext(name)[1].lower(), raw)
    except OSError as error:
        raise AudioError(f"{name}: {error.strerror or error}") from error
    except soundfile.LibsndfileError as error:
        raise AudioError(f"{name}: not readable as audio: {error.error_string}") from error
    except AudioError as error:
        raise AudioError(f"{name}: {error}") from None
    except DependencyError as error:
        raise DependencyError(f"{name}: {error}") from None


def first_channel(file: Audio) -> Block:
    blocks = [block[:, 0].copy() for block in file.blocks]
    return np.concatenate([np.zeros(0, np.float32), *blocks])
