"""The folders of speech, noise and room responses that clips are made from."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from voxgauge import _core
from voxgauge.audio import find_audio, read_mono
from voxgauge.errors import AudioError, UsageError
from voxgauge.training.simulator.chain import WIDE_HZ, Signal

HELD_OUT_SHARE = 0.08


@dataclass(frozen=True)
class Speaker:
    name: str
    files: tuple[Path, ...]

    @property
    def split(self) -> str:
        """Depends on the name alone, so a speaker stays on one side in every corpus."""
        draw = int.from_bytes(hashlib.sha256(self.name.encode(errors="replace")).digest()[:4])
        return "validation" if draw < HELD_OUT_SHARE * 2**32 else "train"


@lru_cache(maxsize=2048)
def load(path: Path) -> Signal:
    """A source file at 16 kHz. The array is shared: do not write to it."""
    samples, rate_hz = read_mono(path)
    if not (np.isfinite(samples).all() and samples.any()):
        raise AudioError(f"{path}: a source must hold sound, and no NaN or infinite sample")
    return _core.resample(samples, rate_hz, WIDE_HZ)


def _files_in(folder: Path) -> list[Path]:
    files = list(find_audio(folder))
    if not files:
        raise UsageError(f"{folder} holds no audio files")
    return files


def _speakers_in(folder: Path) -> list[Speaker]:
    """Each subfolder is a speaker, and so is each file that lies directly in the folder."""
    files = defaultdict(list)
    for path in _files_in(folder):
        files[path.relative_to(folder).parts[0]].append(path)
    corpus = folder.resolve().name
    return [Speaker(f"{corpus}/{name}", tuple(paths)) for name, paths in files.items()]


class Sources:
    def __init__(
        self,
        speech: Sequence[Path],
        noise: Sequence[Path] = (),
        rooms: Sequence[Path] = (),
        hush_db: float = 0,
    ) -> None:
        """`hush_db` lowers the speech's own background, toward that of a studio."""
        self.hush_db = hush_db
        if not speech:
            raise UsageError("the simulator needs at least one folder of clean speech")
        corpora = [_speakers_in(folder) for folder in speech]
        self.speakers = [speaker for corpus in corpora for speaker in corpus]
        # A corpus is drawn in proportion to the root of its size, so a large one, with its one
        # kind of microphone, does not drown the others.
        weights = np.array([len(corpus) ** -0.5 for corpus in corpora for _ in corpus])
        self._weights = weights / weights.sum()
        self.noises = [path for folder in noise for path in _files_in(folder)]
        self.rooms = [path for folder in rooms for path in _files_in(folder)]

    def fingerprint(self) -> str:
        """Changes when a file is added, removed, renamed or resized, but not when folders move."""
        speech = [path for speaker in self.speakers for path in speaker.files]
        listing = [
            [(path.name, path.stat().st_size) for path in paths]
            for paths in (speech, self.noises, self.rooms)
        ]
        names = [speaker.name for speaker in self.speakers]
        return hashlib.sha256(ascii((names, listing)).encode()).hexdigest()[:16]

    def draw_speaker(self, rng: np.random.Generator) -> Speaker:
        return self.speakers[rng.choice(len(self.speakers), p=self._weights)]

    def draw_bystander(self, rng: np.random.Generator, talker: str) -> Speaker:
        """Someone to be heard in the background: never held out, if there is a choice."""
        others = [s for s in self.speakers if s.name != talker and s.split == "train"]
        others = others or self.speakers
        return others[rng.integers(len(others))]


def draw_file(paths: Sequence[Path], rng: np.random.Generator) -> Signal:
    return load(paths[int(rng.integers(len(paths)))])


def draw_loop(paths: Sequence[Path], size: int, rng: np.random.Generator) -> Signal:
    """`size` samples from a random place in a random file, wrapping round at its end."""
    signal = draw_file(paths, rng)
    return np.resize(np.roll(signal, -rng.integers(len(signal))), size)
