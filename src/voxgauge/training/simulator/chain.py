"""A clip on its way through the simulator, and the interface of the steps that damage it."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge import _core
from voxgauge.training.simulator import bandwidth
from voxgauge.training.simulator.signals import (
    FRAMES_PER_S,
    FULL_HZ,
    NARROW_HZ,
    WIDE_HZ,
    Mask,
    Signal,
    amplitude,
    unit_power,
)
from voxgauge.training.simulator.sources import Sources

# Steps need the units as well as the chain, so both can be imported from here.
__all__ = [
    "FRAMES_PER_S",
    "FULL_HZ",
    "HARMLESS_MARKS",
    "MARKS",
    "NARROW_HZ",
    "WIDE_HZ",
    "Chain",
    "Mask",
    "Signal",
    "Step",
    "amplitude",
    "unit_power",
]

# What can be true of a 10 ms frame.
MARKS = ("speech", "erased", "bit_errors", "muted", "repeated", "skipped", "clipped")
# A pause that was not sent, and a pitch period added or cut. Listeners hardly notice either.
HARMLESS_MARKS = ("suppressed", "warped")
# A codec's band ends where it loses this much. Low-rate codecs lose several decibels inside it.
CODEC_EDGE_DB = 15


@dataclass
class Chain:
    """Speech enters at an active power of one, so steps state their levels relative to that."""

    signal: Signal
    reference: Signal
    """The clean speech, through the same linear filters as the signal and nothing else."""
    rng: np.random.Generator
    sources: Sources
    speaker: str = ""
    rate_hz: int = WIDE_HZ
    marks: dict[str, Mask] = field(init=False)
    origins: NDArray[np.int32] = field(init=False)
    """For each frame of the signal, the frame of the reference that it stands for."""
    spoken: Signal = field(init=False)
    """The reference before any step, at the rate that the chain started with."""
    codec_band: bandwidth.Band = field(init=False, default_factory=bandwidth.Band)
    """The band that every codec so far has let through, as measured."""

    def __post_init__(self) -> None:
        self.marks = {name: np.zeros(self.frame_count, np.bool_) for name in MARKS + HARMLESS_MARKS}
        self.origins = np.arange(self.frame_count, dtype=np.int32)
        self.spoken = self.reference

    def copy(self) -> "Chain":
        """A chain that steps can change without changing this one. The two share their `rng`."""
        other = copy.copy(self)
        other.marks = {name: mask.copy() for name, mask in self.marks.items()}
        return other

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

    def add(self, sound: NDArray[Any], snr_db: float) -> None:
        """Adds a sound with its mean power `snr_db` under the active speech level."""
        self.signal = self.signal + unit_power(sound) * np.float32(amplitude(-snr_db))

    def filter(self, response: Callable[[Signal], NDArray[Any]]) -> None:
        undamaged = np.array_equal(self.signal, self.reference)
        self.signal = np.asarray(response(self.signal), np.float32)
        self.reference = (
            self.signal.copy() if undamaged else np.asarray(response(self.reference), np.float32)
        )

    def filter_at_same_level(self, response: Callable[[Signal], NDArray[Any]]) -> None:
        before = np.mean(np.square(self.signal))
        self.filter(response)
        gain = np.sqrt((before + 1e-20) / (np.mean(np.square(self.signal)) + 1e-20))
        self.filter(lambda x: x * gain)

    def set_decoded(self, decoded: Signal) -> None:
        """Takes a codec's output as the signal, and measures the band that it let through."""
        sent, got = (bandwidth.long_term_spectrum(x, self.rate_hz) for x in (self.signal, decoded))
        response = bandwidth.response_db(sent, got)
        passed = bandwidth.passband(response, bandwidth.speech_band(sent), CODEC_EDGE_DB)
        self.signal, self.codec_band = decoded, self.codec_band.within(passed)

    def set_rate(self, rate_hz: int) -> None:
        self.filter(lambda x: _core.resample(x, self.rate_hz, rate_hz))
        self.rate_hz = rate_hz

    def keep(self, frames: Mask) -> None:
        """Drops the other frames, closing the gaps."""
        self.retime(self.frames(self.signal)[frames].ravel(), np.flatnonzero(frames))

    def retime(self, signal: Signal, frames: NDArray[np.integer]) -> None:
        """Takes a signal whose frames stand for these frames of the present one."""
        self.signal = signal
        self.marks = {name: mask[frames] for name, mask in self.marks.items()}
        self.origins = self.origins[frames]

    @property
    def source_hz(self) -> int:
        """The rate at which noise and rooms are made for this call."""
        return FULL_HZ if self.rate_hz > WIDE_HZ else WIDE_HZ

    @property
    def source_size(self) -> int:
        """The call's length in samples at that rate."""
        return self.frame_count * self.source_hz // FRAMES_PER_S

    def from_source(self, signal: Signal) -> Signal:
        return _core.resample(signal, self.source_hz, self.rate_hz)

    def from_wide(self, signal: Signal) -> Signal:
        """Sound made at 16 kHz, such as a signalling tone, at this call's rate."""
        return _core.resample(signal, WIDE_HZ, self.rate_hz)

    @property
    def wide_size(self) -> int:
        """The call's length in samples at 16 kHz."""
        return self.frame_count * WIDE_HZ // FRAMES_PER_S


@dataclass(frozen=True)
class Step(ABC):
    """One kind of damage. Its fields are its settings, and go into the corpus's manifest."""

    @abstractmethod
    def apply(self, chain: Chain) -> None: ...

    def describe(self) -> dict[str, Any]:
        return {"step": type(self).__name__.lower(), **asdict(self)}
