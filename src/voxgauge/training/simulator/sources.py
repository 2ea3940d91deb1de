"""The folders of speech, noise and room responses that clips are made from."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from voxgauge import _core
from voxgauge.audio import find_audio, read_mono
from voxgauge.errors import AudioError, UsageError
from voxgauge.training.simulator.signals import WIDE_HZ, Signal

HELD_OUT_SHARE = 0.08
LEAST_FULL_BAND_HZ = 32000
MIMI = "kyutai/mimi"


@dataclass(frozen=True)
class Speaker:
    name: str
    files: tuple[Path, ...]

    @property
    def split(self) -> str:
        """Depends on the name alone, so a speaker stays on one side in every corpus."""
        draw = int.from_bytes(hashlib.sha256(self.name.encode(errors="replace")).digest()[:4])
        return "validation" if draw < HELD_OUT_SHARE * 2**32 else "train"


def load(path: Path, rate_hz: int = WIDE_HZ) -> Signal:
    """A source file at this rate. The array is shared: do not write to it."""
    return _load(path, rate_hz)


@lru_cache(maxsize=4096)
def _load(path: Path, rate_hz: int) -> Signal:
    samples, stored_hz = read_mono(path)
    if not (np.isfinite(samples).all() and samples.any()):
        raise AudioError(f"{path}: a source must hold sound, and no NaN or infinite sample")
    return _core.resample(samples, stored_hz, rate_hz)


@cache
def is_full_band(path: Path) -> bool:
    """Whether a file is stored at 32 kHz or more, in a form that libsndfile reads."""
    try:
        with path.open("rb") as file:
            return bool(soundfile.info(file).samplerate >= LEAST_FULL_BAND_HZ)
    except soundfile.LibsndfileError:
        return False


def files_in(folder: Path) -> list[Path]:
    files = list(find_audio(folder))
    if not files:
        raise UsageError(f"{folder} holds no audio files")
    return files


def listing(paths: Sequence[Path]) -> list[tuple[str, int]]:
    return [(path.name, path.stat().st_size) for path in paths]


def fingerprint(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _speakers_in(folder: Path) -> list[Speaker]:
    """Each subfolder is a speaker, and so is each file that lies directly in the folder."""
    files = defaultdict(list)
    for path in files_in(folder):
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
        *,
        neural_codec: str = MIMI,
        device: str = "cpu",
    ) -> None:
        """`hush_db` lowers the speech's own background, toward that of a studio.

        `neural_codec` is a Mimi model's folder, or its name in the Hugging Face cache, and `device`
        is where PyTorch runs it.
        """
        self.hush_db, self.neural_codec, self.device = hush_db, neural_codec, device
        if not speech:
            raise UsageError("the simulator needs at least one folder of clean speech")
        self._folders = (*speech, *noise, *rooms)
        corpora = [_speakers_in(folder) for folder in speech]
        self.speakers = [speaker for corpus in corpora for speaker in corpus]
        # A corpus is drawn in proportion to the root of its size, so a large one, with its one
        # kind of microphone, does not drown the others.
        weights = np.array([len(corpus) ** -0.5 for corpus in corpora for _ in corpus])
        self._weights = weights / weights.sum()
        self.noises = [path for folder in noise for path in files_in(folder)]
        self.rooms = [path for folder in rooms for path in files_in(folder)]

    def fingerprint(self) -> str:
        """Changes when a file is added, removed, renamed or resized, but not when folders move."""
        speech = [path for speaker in self.speakers for path in speaker.files]
        names = [speaker.name for speaker in self.speakers]
        return fingerprint((names, [listing(paths) for paths in (speech, self.noises, self.rooms)]))

    def check_outside(self, output: Path, others: Sequence[Path] = ()) -> None:
        """Raises if a corpus in `output` would be among these sources, or the other folders."""
        for folder in *self._folders, *others:
            if output.resolve().is_relative_to(folder.resolve()):
                raise UsageError(f"{output} is within the input {folder}; choose another folder")
            if folder.resolve().is_relative_to(output.resolve()):
                raise UsageError(f"{output} holds the input {folder}; choose another folder")

    @cached_property
    def _full_band_weights(self) -> NDArray[np.float64]:
        weights = self._weights * [all(map(is_full_band, s.files)) for s in self.speakers]
        return np.asarray(weights / (weights.sum() or 1))

    @property
    def has_full_band_speech(self) -> bool:
        return bool(self._full_band_weights.any())

    def draw_speaker(self, rng: np.random.Generator, rate_hz: int = WIDE_HZ) -> Speaker:
        """Someone whose recordings fill the band of that rate."""
        if rate_hz > WIDE_HZ and not self.has_full_band_speech:
            raise UsageError("full-band clips need clean speech stored at 32 kHz or more")
        weights = self._full_band_weights if rate_hz > WIDE_HZ else self._weights
        return self.speakers[rng.choice(len(self.speakers), p=weights)]

    @cached_property
    def _trained_on(self) -> list[Speaker]:
        return [speaker for speaker in self.speakers if speaker.split == "train"]

    def draw_bystander(self, rng: np.random.Generator, talker: str) -> Speaker:
        """Someone to be heard in the background: never held out, if there is a choice."""
        others = [s for s in self._trained_on if s.name != talker] or self.speakers
        return others[rng.integers(len(others))]


def draw_file(paths: Sequence[Path], rng: np.random.Generator, rate_hz: int = WIDE_HZ) -> Signal:
    """A random file. Above 16 kHz, half of the draws are from the few files that fill the band."""
    if rate_hz > WIDE_HZ and rng.random() < 0.5:
        paths = [path for path in paths if is_full_band(path)] or paths
    path = paths[int(rng.integers(len(paths)))]
    if rate_hz > WIDE_HZ and not is_full_band(path):
        return _core.resample(load(path), WIDE_HZ, rate_hz)  # Not worth the room in the cache.
    return load(path, rate_hz)


def draw_loop(
    paths: Sequence[Path], size: int, rng: np.random.Generator, rate_hz: int = WIDE_HZ
) -> Signal:
    """`size` samples from a random place in a random file, wrapping round at its end."""
    signal = draw_file(paths, rng, rate_hz)
    return np.resize(np.roll(signal, -rng.integers(len(signal))), size)
