"""Trains the `neural` method on a simulated corpus."""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from voxgauge.errors import UsageError
from voxgauge.models.file import Entries, encode_model
from voxgauge.tables.writing import replacing
from voxgauge.training.labels.examples import Example
from voxgauge.training.labels.mixing import LISTENER_DEVIATION
from voxgauge.training.networks.descent import Descent, low_precision
from voxgauge.training.networks.feeding import batches, prepare_device
from voxgauge.training.neural.batches import CROP_STEPS, Shuffled, make_batch
from voxgauge.training.neural.loss import loss_of
from voxgauge.training.neural.network import SCALES, Network, Steps

# For a batch of 16. It grows with the fourth root of the batch.
LEARNING_RATE, USUAL_BATCH = 1.5e-3, 16
MOST_HELD_OUT = 512  # Clips that are checked after each epoch.


@dataclass(frozen=True)
class NetworkSettings:
    epochs: int = 20
    batch: int = USUAL_BATCH
    """Clips in a batch. Each is shown twice, a few milliseconds apart."""
    reuse: int = 1
    """How often a batch is learned from, on average. Above 1, it keeps a GPU busy."""
    seed: int = 0
    device: str = "cpu"
    jobs: int = 1
    checkpoint: Path | None = None
    """Written after every epoch. If it is there already, training goes on from it."""


@dataclass(frozen=True)
class Epoch:
    number: int
    model: bytes
    errors: dict[str, float]
    """For each scale, the RMSE against the labels of the held-out speakers, if there are any."""
    unsteadiness: float | None
    """The root mean square of what a shift and another delivery do to their scores."""


def export(network: Network, model_id: str | None = None) -> bytes:
    entries = dict(network.entries()) | {"deviation": LISTENER_DEVIATION}
    return encode_model("neural", entries, model_id)


def _steps(network: Network, batch: Sequence[Tensor], device: str) -> Steps:
    with low_precision(device):
        return network.steps(network.listen(*batch[:3]), batch[3])


def _whole_batches(examples: Sequence[Example], settings: NetworkSettings) -> list[list[Tensor]]:
    def make(number: int) -> tuple[Any, ...]:
        chosen = examples[number * USUAL_BATCH :][:USUAL_BATCH]
        return make_batch(chosen, max(CROP_STEPS), np.random.default_rng(number))

    numbers = range(-(-len(examples) // USUAL_BATCH))
    return list(batches(make, numbers, device=settings.device, jobs=settings.jobs))


@torch.no_grad()
def _checked(
    network: Network, held_out: Sequence[Sequence[Tensor]], device: str
) -> tuple[dict[str, float], float | None]:
    if not held_out:
        return {}, None
    scores = torch.cat([network.rate(_steps(network, b, device).mean()) for b in held_out])
    errors = scores[:, : len(SCALES)] - torch.cat([b[-1] for b in held_out])[:, : len(SCALES)]
    rmse = errors.square().nanmean(dim=0).sqrt().tolist()
    gaps = errors[0::2, 0] - errors[1::2, 0]
    return dict(zip(SCALES, rmse, strict=True)), gaps.square().nanmean().sqrt().item()


def _identity(examples: Sequence[Example], settings: NetworkSettings) -> str:
    """Of all that a checkpoint must share with the run that resumes it."""
    keys = [example.clip.key for example in examples]
    plan = settings.epochs, settings.batch, settings.reuse, settings.seed
    return hashlib.sha256(repr((keys, plan)).encode()).hexdigest()


def _resume(descent: Descent, checkpoint: Path | None, identity: str) -> int:
    """Returns how many epochs are done."""
    if not (checkpoint and checkpoint.exists()):
        return 0
    try:
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        is_ours = saved["identity"] == identity
    except Exception:  # PyTorch has no one class for a file that it cannot read.
        is_ours = False
    if not is_ours:
        raise UsageError(
            f"{checkpoint} is not a checkpoint of this training, with these clips and settings; "
            "remove it, or name another"
        )
    descent.restore(saved["descent"])
    return int(saved["epochs"])


def train_network(
    examples: Sequence[Example],
    settings: NetworkSettings,
    model_id: str | None = None,
    start: Entries | None = None,
) -> Iterator[Epoch]:
    """Trains a new network, or goes on from the entries of one, and reports after every epoch.
    Without `reuse`, a run that was resumed ends exactly as an unbroken one."""
    device, training = settings.device, [example for example in examples if not example.held_out]
    torch.manual_seed(settings.seed)
    prepare_device(device)
    network = Network()
    sample = _whole_batches(training[: 8 * USUAL_BATCH], settings)
    network.standardise_like(*(torch.cat([b[i] for b in sample]).cpu() for i in range(3)))
    if start:
        network.load_entries(start)
    network.to(device)
    held_out = _whole_batches([e for e in examples if e.held_out][:MOST_HELD_OUT], settings)

    shuffled = Shuffled(training, settings.batch, settings.seed)
    per_epoch = shuffled.per_epoch * settings.reuse
    rate = LEARNING_RATE * (settings.batch / USUAL_BATCH) ** 0.25 / (2 if start else 1)
    descent = Descent(network, settings.epochs * per_epoch, rate)
    identity = _identity(training, settings)
    done = _resume(descent, settings.checkpoint, identity)
    if done == settings.epochs:
        yield Epoch(done, export(network, model_id), *_checked(network, held_out, device))
        return

    numbers = range(done * shuffled.per_epoch, settings.epochs * shuffled.per_epoch)
    feed = batches(shuffled, numbers, device=device, jobs=settings.jobs, reuse=settings.reuse)
    for epoch in range(done + 1, settings.epochs + 1):
        own = itertools.islice(feed, per_epoch)
        for batch in tqdm(own, f"epoch {epoch}", per_epoch, False, disable=None):
            descent.step(loss_of(network, _steps(network, batch, device), *batch[-2:]))
        if settings.checkpoint:
            with replacing(settings.checkpoint) as file:
                torch.save(
                    {"identity": identity, "epochs": epoch, "descent": descent.state()}, file
                )
        yield Epoch(epoch, export(network, model_id), *_checked(network, held_out, device))
