"""An open recording, as every decoder presents it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voxgauge.audio.samples import MAX_CHANNELS, check_rate
from voxgauge.errors import AudioError

BLOCK_SAMPLES = 1 << 17
CUT_OFF = "the file is cut off, so only what it holds is scored"

Block = NDArray[np.float32]
Notes = list[str]


class UnknownFormError(AudioError):
    """No decoder can open the file."""


def check_layout(rate_hz: int, channels: int) -> None:
    if not 1 <= channels <= MAX_CHANNELS:
        raise AudioError(f"it has {channels} channels; 1 to {MAX_CHANNELS} are accepted")
    check_rate(rate_hz)


@dataclass(frozen=True)
class Audio:
    samplerate: int
    channels: int
    blocks: Iterator[Block]
    """Of shape (samples, channels). Each may overwrite the one before."""
    notes: Notes
    """What was amiss with the file, in words. It is complete once all blocks have been read."""

    def __post_init__(self) -> None:
        check_layout(self.samplerate, self.channels)
