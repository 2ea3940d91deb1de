"""Makes batches in worker processes, and brings them to the device that trains on them."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

MakeBatch = Callable[[int], tuple[NDArray[Any], ...]]

KEPT_FOR_REUSE = 200  # Batches.


class _Numbered(Dataset[tuple[NDArray[Any], ...]]):
    def __init__(self, make: MakeBatch) -> None:
        self._make = make

    def __getitem__(self, number: int) -> tuple[NDArray[Any], ...]:
        return self._make(number)


def batches(
    make: MakeBatch, numbers: range, *, device: str, jobs: int, reuse: int = 1
) -> Iterator[list[Tensor]]:
    """`make` of each number, in order. It must depend on the number alone, so that `jobs` changes
    nothing.

    A GPU learns faster than the cores can feed it, so each new batch may be followed by `reuse - 1`
    recent ones.
    """
    # On the CPU, the cores are better spent on the training itself.
    workers = 0 if device == "cpu" else jobs - 1
    loader = DataLoader(
        _Numbered(make),
        batch_size=None,
        sampler=numbers,
        num_workers=workers,
        pin_memory=workers > 0,
    )
    recent: deque[list[Tensor]] = deque(maxlen=KEPT_FOR_REUSE if reuse > 1 else 1)
    for number, batch in zip(numbers, loader, strict=True):
        recent.append([part.to(device, non_blocking=True) for part in batch])
        yield recent[-1]
        for place in np.random.default_rng(number).integers(len(recent), size=reuse - 1):
            yield recent[place]


def prepare_device(device: str) -> None:
    if device != "cpu":
        torch.backends.cudnn.benchmark = True
