"""Gives sets and training the very windows that scoring rates."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxgauge import _core
from voxgauge.audio import Source
from voxgauge.gan.spectrogram import Floats
from voxgauge.model import Model
from voxgauge.models.file import encode_model
from voxgauge.scoring import score

T = TypeVar("T")


def map_windows(
    work: Callable[[Floats, NDArray[np.bool_]], T], audio: Source | ArrayLike, rate: int | None
) -> list[T]:
    """`work` of each levelled window with speech, and of which samples those are, in every
    channel. `audio` and `rate` are as for `score`."""
    results: list[T] = []

    class Collector(Model):
        def _load(self) -> _core.Model:
            return _core.hosted_model(self._data, (), lambda *w: results.append(work(*w)))

    score(audio, rate, model=Collector(encode_model("gan", {"deviation": 0}, None)))
    return results
