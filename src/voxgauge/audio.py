"""Finds audio files and reads them."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile
from numpy.typing import NDArray

from voxgauge.errors import AudioError

Source = str | os.PathLike[str] | BinaryIO

# Forms that libsndfile cannot read are listed too, so that they are reported and not passed over.
SUFFIXES = frozenset(
    ".aif .aifc .aiff .au .caf .flac .mp3 .nist .oga .ogg .opus .rf64 .sph .w64 .wav .wave "
    ".3gp .aac .al .alaw .amr .awb .g722 .g723 .g726 .g729 .gsm .m4a .mp4 .pcm .raw .sln .sln16 "
    ".spx .ul .ulaw .vox .webm .wma".split()
)
BLOCK_SAMPLES = 1 << 18


def find_audio(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The audio files in and under a folder, in order of name. Hidden ones are passed over."""
    if (real := folder.resolve()) in _above:  # A link back up would repeat everything.
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from find_audio(path, _above | {real})
        elif path.suffix.lower() in SUFFIXES:
            yield path


@contextmanager
def open_audio(source: Source) -> Iterator[soundfile.SoundFile]:
    """Opens a file. Any failure to read it, then or later, is an AudioError that names it."""
    is_path = isinstance(source, str | os.PathLike)
    name = str(source if is_path else getattr(source, "name", "the file object"))
    try:
        with ExitStack() as stack:
            if isinstance(source, str | os.PathLike):
                # Python's own `open` says why a path fails; libsndfile only says that it did.
                file = stack.enter_context(open(source, "rb", buffering=0))
                yield stack.enter_context(soundfile.SoundFile(os.dup(file.fileno())))
            else:
                yield stack.enter_context(soundfile.SoundFile(source))
    except OSError as error:
        raise AudioError(f"{name}: {error.strerror or error}") from error
    except soundfile.LibsndfileError as error:
        raise AudioError(f"{name}: not readable as audio: {error.error_string}") from error
    except AudioError as error:
        raise AudioError(f"{name}: {error}") from None


def read_blocks(file: soundfile.SoundFile) -> Iterator[NDArray[np.float32]]:
    """Blocks of shape (samples, channels). Each overwrites the one before."""
    buffer = np.empty((BLOCK_SAMPLES // file.channels, file.channels), np.float32)
    while len(block := file.read(out=buffer)):
        yield block


def read_mono(source: Source) -> tuple[NDArray[np.float32], int]:
    """The whole of a file's first channel, and its rate."""
    with open_audio(source) as file:
        blocks = [block[:, 0].copy() for block in read_blocks(file)]
        return np.concatenate([np.zeros(0, np.float32), *blocks]), file.samplerate
