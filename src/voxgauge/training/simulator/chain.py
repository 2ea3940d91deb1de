"""A clip on its way through the simulator, and the interface of the steps that damage it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from voxgauge import _core

if TYPE_CHECKING:
    from voxgauge.training.simulator.sources import Sources

Signal = NDArray[np.float32]
Mask = NDArray[np.bool_]

WIDE_HZ = 16000
NARROW_HZ = 8000
FRAMES_PER_S = 100

# What can be true of a 10 ms frame.
MARKS = ("speech", "erased", "bit_errors", "muted", "repeated", "skipped", "clipped")


def amplitude(db: float) -> float:
    return float(10 ** (db / 20))


def unit_power(signal: NDArray[Any]) -> Signal:
    return np.asarray(signal / np.sqrt(np.mean(np.square(signal)) + 1e-20), np.float32)


@dataclass
class Chain:
    """Speech enters at an active power of one, so steps state their levels relative to that."""

    signal: Signal
    reference: Signal
    """The clean speech, through the same linear filters as the signal and nothing else."""
    rng: np.random.Generator
    sources: "Sources"
    speaker: str = ""
    rate_hz: int = WIDE_HZ
    marks: dict[str, Mask] = field(init=False)
    origins: NDArray[np.int32] = field(init=False)
    """For each frame of the signal, the frame of the reference that it stands for."""

    def __post_init__(self) -> None:
        self.marks = {name: np.zeros(self.frame_count, np.bool_) for name in MARKS}
        self.origins = np.arange(self.frame_count, dtype=np.int32)

    @property
    def frame_size(self) -> int:
        return self.rate_hz // FRAMES_PER_S

    @property
    def frame_count(self) -> int:
        return len(self.signal) // self.frame_size

    def frames(self, samples: NDArray[Any]) -> NDArray[Any]:
        """A view of shape (frames, samples in a frame)."""
        return samples.reshape(-1, self.frame_size)

    def mark(self, name: str, samples: Mask) -> None:
        """Marks each frame that holds any of these samples."""
        self.marks[name] |= self.frames(samples).any(axis=1)

    def filter(self, response: Callable[[Signal], NDArray[Any]]) -> None:
        self.signal = np.asarray(response(self.signal), np.float32)
        self.reference = np.asarray(response(self.reference), np.float32)

    def set_rate(self, rate_hz: int) -> None:
        self.filter(lambda x: _core.resample(x, self.rate_hz, rate_hz))
        self.rate_hz = rate_hz

    def keep(self, frames: Mask) -> None:
        """Drops the other frames, closing the gaps."""
        self.signal = self.frames(self.signal)[frames].ravel()
        self.marks = {name: mask[frames] for name, mask in self.marks.items()}
        self.origins = self.origins[frames]

    def from_wide(self, signal: Signal) -> Signal:
        """Source material at this call's rate."""
        return _core.resample(signal, WIDE_HZ, self.rate_hz)

    @property
    def wide_size(self) -> int:
        """The call's length in samples of source material."""
        return self.frame_count * WIDE_HZ // FRAMES_PER_S


@dataclass(frozen=True)
class Step(ABC):
    """One kind of damage. Its fields are its settings, and go into the corpus's manifest."""

    @abstractmethod
    def apply(self, chain: Chain) -> None: ...

    def describe(self) -> dict[str, Any]:
        return {"step": type(self).__name__.lower(), **asdict(self)}
