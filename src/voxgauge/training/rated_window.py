"""What every method trains on: one window of audio, and the MOS that it should get."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from numpy.typing import NDArray
from tqdm import tqdm

from voxgauge import dsp
from voxgauge.training.simulator.chain import NARROW_HZ, Mask, Signal

T = TypeVar("T")


@dataclass(frozen=True)
class RatedWindow:
    audio: NDArray[Any] | Callable[[], NDArray[Any]]
    """The samples, or a function that reads them, so that a corpus need not fit in memory."""
    rate_hz: int
    mos: float
    muted: Mask | None = None
    """Which 10 ms frames of speech were muted, if the simulator made it."""
    clean: bool = False
    """Whether the simulator left it undamaged."""

    @property
    def samples(self) -> NDArray[Any]:
        return self.audio() if callable(self.audio) else self.audio

    def signal(self, rate_hz: int = NARROW_HZ) -> Signal:
        return dsp.resample(self.samples, self.rate_hz, rate_hz)


def analyse_all(
    analyse: Callable[[Signal], T], recordings: Sequence[RatedWindow], jobs: int
) -> list[T]:
    """`analyse` of each recording's telephone band. Threads suffice: the core releases the GIL."""
    with ThreadPoolExecutor(jobs) as pool:
        results = pool.map(lambda recording: analyse(recording.signal()), recordings)
        return list(tqdm(results, "analysing", len(recordings), False, disable=None))
