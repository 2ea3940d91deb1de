"""Opens a path, a file object or a pipe, whether it holds audio or a packet capture."""

import itertools
import os
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any, BinaryIO

import soundfile

from voxgauge.audio import forms
from voxgauge.audio.lookahead import Lookahead
from voxgauge.audio.raw import RawForm
from voxgauge.audio.recording import End, Gap, Piece, Pieces, Recording, Samples
from voxgauge.audio.storage import Input
from voxgauge.audio.timeline import recording_of
from voxgauge.errors import AudioError, DependencyError

Source = str | os.PathLike[str] | BinaryIO

# pcap in either byte order, with its variants for nanoseconds and longer headers; then pcapng.
_CAPTURE = re.compile(
    rb"\xa1\xb2(\xc3\xd4|\x3c\x4d|\xcd\x34)|(\xd4\xc3|\x4d\x3c|\x34\xcd)\xb2\xa1|"
    rb"\n\r\r\n....(\x1a\x2b\x3c\x4d|\x4d\x3c\x2b\x1a)",
    re.DOTALL,
)
_MAGIC_BYTES = 12
_GZIP = b"\x1f\x8b\x08"
_GZIP_HEAD_BYTES = 4096  # Room for a file name and the first block's code tables.


def holds_capture(file: Lookahead) -> bool:
    head = file.peek(_MAGIC_BYTES)
    if head.startswith(_GZIP):
        try:
            unzip = zlib.decompressobj(16 + zlib.MAX_WBITS)
            head = unzip.decompress(file.peek(_GZIP_HEAD_BYTES), _MAGIC_BYTES)
        except zlib.error:
            return False
    return bool(_CAPTURE.match(head))


def is_capture(path: str | os.PathLike[str]) -> bool:
    """Whether a regular file holds packets, by its first bytes. False if it cannot be read."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return holds_capture(Lookahead([file.read(_GZIP_HEAD_BYTES)]))
    except OSError:
        return False


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AudioError(f"{name}: {error.strerror or error}") from error
    except soundfile.LibsndfileError as error:
        raise AudioError(f"{name}: not readable as audio: {error.error_string}") from error
    except AudioError as error:
        raise AudioError(f"{name}: {error}") from None
    except DependencyError as error:
        raise DependencyError(f"{name}: {error}") from None


def _name(source: Source) -> str:
    is_path = isinstance(source, str | os.PathLike)
    return str(source if is_path else getattr(source, "name", "the file object"))


def _read(
    source: Source, raw: RawForm | None, capture: Any
) -> Generator[tuple[Recording, Piece], None, None]:
    name = _name(source)
    with _naming(name), ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            if "\0" in name:
                raise AudioError("a file's name cannot hold a NUL character")
            source = stack.enter_context(open(source, "rb", buffering=0))
        file = Input(source)
        if holds_capture(file):
            from voxgauge.capture import read_capture

            yield from read_capture(file, capture)
        else:
            notes: list[str] = []
            suffix = os.path.splitext(name)[1].lower()
            yield from recording_of(forms.decode(file, suffix, raw, notes), notes)


@contextmanager
def open_source(
    source: Source, raw: RawForm | None = None, capture: Any = None
) -> Iterator[Pieces]:
    """The pieces of every recording in a file.

    `raw` is the form to read the file in if it has no header, and `capture` holds the settings for
    a capture. Reading raises an AudioError that names the file, or a DependencyError if only the
    `ffmpeg` extra could read it.
    """
    with closing(_read(source, raw, capture)) as pieces:
        yield pieces


@contextmanager
def open_recording(
    source: Source, raw: RawForm | None = None, capture: Any = None
) -> Iterator[tuple[Recording, Iterator[Samples | Gap]]]:
    """As `open_source`, for a file that must hold exactly one recording."""

    def own(first: Recording, pieces: Pieces) -> Iterator[Samples | Gap]:
        for recording, piece in pieces:
            if recording is not first:
                raise AudioError(
                    f"{_name(source)}: it holds several calls; "
                    "score them with voxgauge score (in Python, score_many)"
                )
            if not isinstance(piece, End):
                yield piece

    with open_source(source, raw, capture) as pieces:
        if (found := next(pieces, None)) is None:
            raise AudioError(f"{_name(source)}: it holds no call")
        yield found[0], own(found[0], itertools.chain([found], pieces))
