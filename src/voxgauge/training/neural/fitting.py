"""The training loop of the `neural` method."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from voxgauge.training.examples import FRAME_TARGETS, SIDE_TARGETS, Example
from voxgauge.training.labellers import uses_bfloat16
from voxgauge.training.neural.batches import Batch, batch_count, shuffled_batches, whole_batches
from voxgauge.training.neural.network import Network
from voxgauge.training.simulator.call import MARKS

LEARNING_RATE = 1.5e-3
WEIGHT_DECAY = 0.05
WARM_UP_STEPS = 100


def _known_mean(losses: Tensor, known: Tensor) -> Tensor:
    return (losses * known).sum() / known.sum().clamp(min=1)


def _loss(steps: Tensor, clips: Tensor, batch: Batch) -> Tensor:
    known, targets = batch.clip_targets.isfinite(), batch.clip_targets.nan_to_num()
    mos, log_deviation, speech, side = clips[:, :2], clips[:, 2:4], clips[:, 4], clips[:, 5:]
    label_loss = functional.smooth_l1_loss(mos, targets[:, :2], reduction="none", beta=0.5)
    # The deviation learns from the error, but is not allowed to excuse it.
    surprise = log_deviation + 0.5 * ((mos.detach() - targets[:, :2]) / log_deviation.exp()) ** 2
    speech_loss = functional.binary_cross_entropy_with_logits(
        speech, targets[:, 2], reduction="none"
    )
    side_loss = functional.smooth_l1_loss(
        side[:, : len(SIDE_TARGETS)], targets[:, 3:], reduction="none"
    )

    marks = len(MARKS)
    mark_loss = functional.binary_cross_entropy_with_logits(
        steps[..., :marks], batch.step_targets[..., :marks]
    )
    disturbance_loss = functional.smooth_l1_loss(
        steps[..., marks : len(FRAME_TARGETS)], batch.step_targets[..., marks:]
    )
    return (
        _known_mean(label_loss + 0.03 * surprise, known[:, :2])
        + 0.3 * _known_mean(speech_loss, known[:, 2])
        + 0.5 * _known_mean(side_loss, known[:, 3:])
        + 4 * mark_loss
        + 0.7 * disturbance_loss
    )


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, and Adam for the rest."""
    edges = (network.spectra_input, network.frames[-1], network.head[-1])
    outer = {id(p) for layer in edges for p in layer.parameters()}
    hidden = [p for p in network.parameters() if p.ndim == 2 and id(p) not in outer]
    rest = [p for p in network.parameters() if p.ndim != 2 or id(p) in outer]
    return [
        torch.optim.Muon(hidden, LEARNING_RATE, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, LEARNING_RATE, weight_decay=0, fused=True),
    ]


def fit(examples: Sequence[Example], epochs: int, seed: int) -> Iterator[Network]:
    """Trains a new network, and yields it after every epoch."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = Network()
    sample = [batch for _, batch in zip(range(8), whole_batches(examples), strict=False)]
    network.spectra_input.standardise_like(torch.cat([batch.spectra for batch in sample]))
    network.excitation_input.standardise_like(torch.cat([batch.excitation for batch in sample]))

    total = epochs * batch_count(examples)

    def pace(step: int) -> float:
        return min((step + 1) / min(WARM_UP_STEPS, 0.1 * total), 1, (total - step) / (0.7 * total))

    optimisers = _optimisers(network)
    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, pace) for optimiser in optimisers]
    for epoch in range(epochs):
        batches = shuffled_batches(examples, rng)
        for batch in tqdm(
            batches, f"epoch {epoch + 1}", batch_count(examples), False, disable=None
        ):
            with torch.autocast("cpu", torch.bfloat16, uses_bfloat16()):
                steps, clips = network(batch.spectra, batch.excitation)
            network.zero_grad()
            torch.autograd.backward(_loss(steps, clips, batch))
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2, foreach=True)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                schedule.step()
        yield network


@torch.no_grad()
def label_errors(network: Network, examples: Sequence[Example]) -> list[float]:
    """RMSE against the labels, on each scale."""
    errors = [
        network(batch.spectra, batch.excitation)[1][:, :2] - batch.clip_targets[:, :2]
        for batch in whole_batches(examples)
    ]
    return torch.cat(errors).square().nanmean(dim=0).sqrt().tolist()
