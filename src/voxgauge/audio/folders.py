"""Finds the audio files in a folder."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from voxgauge.audio.raw import SUFFIX_FORMS, UNREADABLE_SUFFIXES, VAGUE_SUFFIXES

SUFFIXES = frozenset(
    ".3ga .3gp .aac .aif .aifc .aiff .amr .au .awb .caf .flac .m4a .m4b .mka .mp2 .mp3 .mp4 .nist "
    ".oga .ogg .opus .rf64 .snd .sph .spx .spx16 .spx32 .w64 .wav .wav16 .wav49 .wave .weba .webm "
    ".wma".split()
).union(SUFFIX_FORMS, UNREADABLE_SUFFIXES, VAGUE_SUFFIXES)
CAPTURE_ENDINGS = (".pcap", ".pcapng", ".cap", ".pcap.gz", ".pcapng.gz", ".cap.gz")


def _is_audio(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in SUFFIXES


def walk(
    folder: str,
    passed_over: Callable[[str], object] | None = None,
    _above: frozenset[str] = frozenset(),
) -> Iterator[str | OSError]:
    """The audio files and captures in and under a folder, in order of name.

    An error takes the place of each folder that cannot be listed. `passed_over` is given the path
    of every other file, but for hidden ones.
    """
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
        is_wanted = _is_audio(name) or name.lower().endswith(CAPTURE_ENDINGS)
        if is_wanted and os.path.isfile(path):
            yield path
        elif os.path.isdir(path):
            yield from walk(path, passed_over, _above | {real})
        elif is_wanted and not os.path.exists(path):
            yield path  # A broken link is reported. A FIFO is not, since reading it would hang.
        elif passed_over:
            passed_over(path)


def find_audio(folder: Path) -> Iterator[Path]:
    """The audio files in and under a folder, in order of name. Hidden ones are passed over."""
    for found in walk(str(folder)):
        if isinstance(found, OSError):
            raise found
        if _is_audio(found):
            yield Path(found)
