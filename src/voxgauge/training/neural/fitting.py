"""The training loop of the `neural` method."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from voxgauge.models.file import Entries
from voxgauge.training.labels.examples import FRAME_TARGETS, SIDE_TARGETS, Example
from voxgauge.training.labels.faults import CAUSES
from voxgauge.training.labels.labellers import uses_bfloat16
from voxgauge.training.labels.mixing import CLEAN_NARROWBAND_MOS
from voxgauge.training.networks.descent import Descent
from voxgauge.training.neural.batches import Batch, batch_count, shuffled_batches, whole_batches
from voxgauge.training.neural.network import Network
from voxgauge.training.simulator.chain import MARKS

LEARNING_RATE = 1.5e-3
OUTPUT_ENDS = np.cumsum([2, 2, len(SIDE_TARGETS), len(CAUSES)]).tolist()


def _known_mean(losses: Tensor, known: Tensor) -> Tensor:
    return (losses * known).sum() / known.sum().clamp(min=1)


def _loss(steps: Tensor, clips: Tensor, batch: Batch) -> Tensor:
    known, targets = batch.clip_targets.isfinite(), batch.clip_targets.nan_to_num()
    sides = slice(2, 2 + len(SIDE_TARGETS))
    mos, log_deviation, side, causes, _ = clips.tensor_split(OUTPUT_ENDS, dim=1)
    label_loss = functional.smooth_l1_loss(mos, targets[:, :2], reduction="none", beta=0.5)
    # The deviation learns from the error, but is not allowed to excuse it.
    surprise = log_deviation + 0.5 * ((mos.detach() - targets[:, :2]) / log_deviation.exp()) ** 2
    side_loss = functional.smooth_l1_loss(side, targets[:, sides], reduction="none", beta=0.5)
    # A cause matters as much as the clip has lost.
    lost = ((CLEAN_NARROWBAND_MOS - targets[:, 1]) / 1.2).clamp(0.1, 1)
    cause_loss = lost * functional.cross_entropy(causes, targets[:, sides.stop :], reduction="none")

    marks = len(MARKS)
    mark_loss = functional.binary_cross_entropy_with_logits(
        steps[..., :marks], batch.step_targets[..., :marks]
    )
    disturbance_loss = functional.smooth_l1_loss(
        steps[..., marks : len(FRAME_TARGETS)], batch.step_targets[..., marks:]
    )
    return (
        _known_mean(label_loss + 0.03 * surprise, known[:, :2])
        + 0.4 * _known_mean(side_loss, known[:, sides])
        + 0.25 * _known_mean(cause_loss, known[:, -1])
        + 4 * mark_loss
        + 0.7 * disturbance_loss
    )


def fit(
    examples: Sequence[Example], epochs: int, seed: int, start: Entries | None
) -> Iterator[Network]:
    """Trains a new network, or goes on from the entries of one, and yields it after every epoch."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = Network()
    sample = [batch for _, batch in zip(range(8), whole_batches(examples), strict=False)]
    network.spectra_input.standardise_like(torch.cat([batch.spectra for batch in sample]))
    network.excitation_input.standardise_like(torch.cat([batch.excitation for batch in sample]))

    if start:
        network.load_entries(start)

    descent = Descent(network, epochs * batch_count(examples), LEARNING_RATE / (2 if start else 1))
    for epoch in range(epochs):
        batches = shuffled_batches(examples, rng)
        for batch in tqdm(
            batches, f"epoch {epoch + 1}", batch_count(examples), False, disable=None
        ):
            with torch.autocast("cpu", torch.bfloat16, uses_bfloat16()):
                steps, clips = network(batch.spectra, batch.excitation)
            descent.step(_loss(steps, clips, batch))
        yield network


@torch.no_grad()
def label_errors(network: Network, examples: Sequence[Example]) -> list[float]:
    """RMSE against the labels, on each scale."""
    errors = [
        network(batch.spectra, batch.excitation)[1][:, :2] - batch.clip_targets[:, :2]
        for batch in whole_batches(examples)
    ]
    return torch.cat(errors).square().nanmean(dim=0).sqrt().tolist()
