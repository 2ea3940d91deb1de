"""Finds the audio files in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from voxgauge.audio.raw import SUFFIX_FORMS, VAGUE_SUFFIXES

SUFFIXES = frozenset(
    ".3ga .3gp .aac .aif .aifc .aiff .amr .au .awb .caf .flac .m4a .mka .mp3 .mp4 .nist .oga .ogg "
    ".opus .rf64 .sph .spx .w64 .wav .wav49 .wave .weba .webm .wma".split()
).union(SUFFIX_FORMS, VAGUE_SUFFIXES)


def walk(folder: str, _above: frozenset[str] = frozenset()) -> Iterator[str | OSError]:
    """As `find_audio`, with an error in the place of each folder that cannot be listed."""
    if (real := os.path.realpath(folder)) in _above:  # A link back up would repeat everything.
        return
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        yield error
        return
    for name in names:
        if name.startswith("."):
            continue
        path = name if folder == os.curdir else os.path.join(folder, name)
        is_audio = os.path.splitext(name)[1].lower() in SUFFIXES
        if is_audio and os.path.isfile(path):
            yield path
        elif os.path.isdir(path):
            yield from walk(path, _above | {real})
        elif is_audio and not os.path.exists(path):  # A broken link is reported; a FIFO would hang.
            yield path


def find_audio(folder: Path) -> Iterator[Path]:
    """The audio files in and under a folder, in order of name. Hidden ones are passed over."""
    for found in walk(str(folder)):
        if isinstance(found, OSError):
            raise found
        yield Path(found)
