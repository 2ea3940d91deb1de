"""Gives sets and training the very windows that scoring rates."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from voxgauge import _core
from voxgauge.audio import filled
from voxgauge.gan.spectrogram import Floats
from voxgauge.scoring import Audio, open_any

T = TypeVar("T")


def speech_windows(audio: Audio, rate: int | None) -> Iterator[tuple[Floats, NDArray[np.bool_]]]:
    """Each levelled window with speech at 8 kHz, and which of its samples are speech, in every
    channel. `audio` and `rate` are as for `score`."""
    with open_any(audio, rate) as (recording, pieces):
        cutters = [_core.SpeechWindows(party.rate_hz) for party in recording.parties]
        for party, samples in filled(recording, pieces):
            yield from cutters[party].push(samples)
    for cutter in cutters:
        yield from cutter.finish()


def map_windows(
    work: Callable[[Floats, NDArray[np.bool_]], T], audio: Audio, rate: int | None
) -> list[T]:
    """`work` of each of the `speech_windows`."""
    return [work(*window) for window in speech_windows(audio, rate)]
