"""Cuts examples into batches, varying whatever should not move a score."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from voxgauge.training.labels.examples import Example
from voxgauge.training.networks.delivery import redelivered
from voxgauge.training.neural.network import FRAMES_PER_STEP, features
from voxgauge.training.simulator.chain import FRAMES_PER_S, MARKS

BATCH_SIZE = 16
CROP_FRAMES = (128, 200, 200, 320, 320, 320, 480, 480, 480, 764, 764)


class Batch(NamedTuple):
    spectra: Tensor
    excitation: Tensor
    step_targets: Tensor
    clip_targets: Tensor


def make_batch(examples: Sequence[Example], frames: int, rng: np.random.Generator | None) -> Batch:
    """A random crop of each example, varied; or without `rng`, the start of each as it is."""
    rows = []
    for example in examples:
        size = example.rate_hz // FRAMES_PER_S
        start = int(rng.integers((len(example.marks) - frames) * size)) if rng else 0
        signal = example.pcm[start : start + frames * size].astype(np.float32)
        heard = redelivered(signal, example.rate_hz, rng) if rng else (signal, example.rate_hz)
        crop = slice(round(start / size), round(start / size) + frames)
        # The padded strides centre step s on frame 4s, so its targets begin two frames early.
        targets = np.pad(example.frame_targets(crop), ((2, 0), (0, 0)), "edge")[:frames]
        grouped = targets.reshape(frames // FRAMES_PER_STEP, FRAMES_PER_STEP, -1)
        steps = grouped.mean(axis=1)
        steps[:, 1 : len(MARKS)] = steps[:, 1 : len(MARKS)] > 0  # Any fault marks its step.
        rows.append((*features(*heard), steps, example.clip_targets(crop)))
    return Batch(*(torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True)))


def batch_count(examples: Sequence[Example]) -> int:
    return -(-len(examples) // BATCH_SIZE)


def shuffled_batches(examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Batch]:
    for indices in np.array_split(rng.permutation(len(examples)), batch_count(examples)):
        yield make_batch([examples[i] for i in indices], int(rng.choice(CROP_FRAMES)), rng)


def whole_batches(examples: Sequence[Example]) -> Iterator[Batch]:
    for start in range(0, len(examples), BATCH_SIZE):
        yield make_batch(examples[start : start + BATCH_SIZE], max(CROP_FRAMES), None)
