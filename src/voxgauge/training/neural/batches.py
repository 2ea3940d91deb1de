"""Cuts examples into batches. Each crop comes twice, shifted and delivered differently, so that
the network can be taught to give both the same score."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxgauge.training.labels.examples import Example
from voxgauge.training.networks.delivery import recoloured, redelivered
from voxgauge.training.neural.front_end import FRAMES_PER_STEP, features
from voxgauge.training.neural.network import DELAY_STEPS
from voxgauge.training.simulator.chain import FRAMES_PER_S, MARKS, Signal, amplitude

# The features, then the targets of each step, then those of the span. Twins are next to each other.
Batch = tuple[NDArray[Any], ...]

CROP_STEPS = (32, 50, 80, 80, 120, 120, 120, 192, 192, 192)
SPARE_STEPS = 1  # Room for a little digital silence before the sound.
# Listeners hear the background just before and after speech, so those frames have weight too.
FRAMES_BEFORE_SPEECH, FRAMES_AFTER_SPEECH = 12, 30
# How far the running level may be off: for both twins, and for each alone.
LEVEL_ERROR_DB, OWN_LEVEL_ERROR_DB = 2.5, 0.7


def _frame_targets(example: Example, crop: slice) -> NDArray[np.float32]:
    """The weight that each frame should have, then its FRAME_TARGETS."""
    targets = example.frame_targets(crop)
    weight = ndimage.maximum_filter1d(
        targets[:, MARKS.index("speech")],
        FRAMES_BEFORE_SPEECH + 1 + FRAMES_AFTER_SPEECH,
        origin=(FRAMES_AFTER_SPEECH - FRAMES_BEFORE_SPEECH) // 2,
    )
    return np.column_stack([weight, targets])


def _step_targets(frame_targets: NDArray[Any], shift: int, steps: int) -> NDArray[Any]:
    """Of a view that begins `shift` frames into the crop."""
    frames = np.zeros((steps * FRAMES_PER_STEP, frame_targets.shape[1]), np.float32)
    own = frame_targets[max(shift, 0) :]
    frames[max(-shift, 0) :][: len(own)] = own
    targets: NDArray[Any] = frames.reshape(steps, FRAMES_PER_STEP, -1).mean(axis=1)
    faults = slice(2, 1 + len(MARKS))
    targets[:, faults] = targets[:, faults] > 0  # A fault in any frame marks its step.
    return targets


def _shifted(signal: Signal, shift: int, trim: int) -> Signal:
    """Less `shift` samples at the start, or after that many zeros, and less `trim` at the end."""
    return np.pad(signal[max(shift, 0) : len(signal) - trim], (max(-shift, 0), 0))


def _twins(example: Example, steps: int, rng: np.random.Generator) -> list[Batch]:
    rate_hz, frames = example.clip.rate_hz, min(steps * FRAMES_PER_STEP, example.frames)
    frame, start = rate_hz // FRAMES_PER_S, int(rng.integers(example.frames - frames + 1))
    crop, step = slice(start, start + frames), FRAMES_PER_STEP * frame
    signal = recoloured(example.clip.signal()[crop.start * frame : crop.stop * frame], rng)
    frame_targets, span_targets = _frame_targets(example, crop), example.span_targets(crop)
    level_db, steps = rng.normal(0, LEVEL_ERROR_DB), steps + SPARE_STEPS
    twins: list[Batch] = []
    for _ in range(2):
        shift = int(rng.integers(-SPARE_STEPS * step if rng.random() < 0.3 else 0, step))
        heard = redelivered(_shifted(signal, shift, int(rng.integers(step // 2))), rate_hz, rng)
        gain = amplitude(level_db + rng.normal(0, OWN_LEVEL_ERROR_DB))
        step_targets = _step_targets(frame_targets, round(shift / frame), steps)
        twins.append((*features(*heard, steps + DELAY_STEPS, gain), step_targets, span_targets))
    return twins


def make_batch(examples: Sequence[Example], steps: int, rng: np.random.Generator) -> Batch:
    rows = [twin for example in examples for twin in _twins(example, steps, rng)]
    return tuple(np.stack(column) for column in zip(*rows, strict=True))


@lru_cache(maxsize=2)
def _order(count: int, seed: int, epoch: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, epoch]).permutation(count)


class Shuffled:
    """Batch number n of a training run, which depends on nothing but n and the seed."""

    def __init__(self, examples: Sequence[Example], size: int, seed: int) -> None:
        self._examples, self._size, self._seed = examples, min(size, len(examples)), seed
        self.per_epoch = len(examples) // self._size

    def __call__(self, number: int) -> Batch:
        epoch, place = divmod(number, self.per_epoch)
        chosen = _order(len(self._examples), self._seed, epoch)[place * self._size :][: self._size]
        rng = np.random.default_rng([self._seed, epoch, place])
        return make_batch([self._examples[i] for i in chosen], int(rng.choice(CROP_STEPS)), rng)
