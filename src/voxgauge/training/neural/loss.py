"""What the `neural` network is asked to make small."""

import torch
from torch import Tensor
from torch.nn import functional

from voxgauge.training.labels.examples import RATINGS, SIDE_TARGETS, SPAN_TARGETS
from voxgauge.training.labels.mixing import CLEAN_MOS
from voxgauge.training.neural.network import SCALES, Network, Steps
from voxgauge.training.simulator.chain import MARKS

_RATINGS, _SCALES = slice(len(RATINGS)), slice(len(SCALES))
_SIDES = slice(len(RATINGS), len(RATINGS) + len(SIDE_TARGETS))
_CAUSES, _DEVIATIONS = slice(_SIDES.stop, len(SPAN_TARGETS)), slice(len(SPAN_TARGETS), None)
_NARROWBAND = RATINGS.index("narrowband")

# Listeners rate a call that is good and bad by turns below the mean of its parts. Its label is a
# soft minimum of theirs, with this width in MOS points: half at 4.3 and half at 2 make 2.85.
SOFTNESS = 2.0
STEADINESS_WEIGHT, MIXTURE_WEIGHT = 2.5, 0.3


def _known_mean(losses: Tensor, known: Tensor) -> Tensor:
    return (losses * known).sum() / known.sum().clamp(min=1)


def _lost(targets: Tensor) -> Tensor:
    """A cause matters as much as its clip has lost."""
    return ((CLEAN_MOS["narrowband"] - targets[:, _NARROWBAND]) / 1.2).clamp(0.1, 1)


def _span_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    known, targets = targets.isfinite(), targets.nan_to_num()
    errors = functional.smooth_l1_loss(
        outputs[:, : _SIDES.stop], targets[:, : _SIDES.stop], reduction="none", beta=0.5
    )
    causes = functional.cross_entropy(outputs[:, _CAUSES], targets[:, _CAUSES], reduction="none")
    return (
        _known_mean(errors[:, _SCALES], known[:, _SCALES])
        + 0.3 * _known_mean(errors[:, _RATINGS], known[:, _RATINGS])
        + 0.5 * _known_mean(errors[:, _SIDES], known[:, _SIDES])
        + 0.25 * _known_mean(_lost(targets) * causes, known[:, -1])
    )


def _deviation_loss(outputs: Tensor, targets: Tensor, widening: Tensor) -> Tensor:
    """The deviation learns from the error, but is not allowed to excuse it."""
    errors = outputs[:, _SCALES].detach() - targets[:, _SCALES]
    log_deviation = outputs[:, _DEVIATIONS] + widening.log()[:, None]
    surprise = log_deviation + 0.5 * (errors.nan_to_num() / log_deviation.exp()) ** 2
    return _known_mean(surprise, errors.isfinite())


def _steadiness_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    first, second = outputs[0::2, _RATINGS], outputs[1::2, _RATINGS]
    gaps = functional.smooth_l1_loss(first, second, reduction="none", beta=0.2)
    return _known_mean(gaps, targets[0::2, _RATINGS].isfinite())


def _mixtures(means: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The mean evidence and the targets of calls that are made of two of the batch's spans each.
    Evidence adds up, so these need no audio of their own."""
    share = torch.linspace(0.02, 0.98, len(means), device=means.device)[:, None]
    others, other_targets = means.roll(2, 0), targets.roll(2, 0)
    ratings = (
        (-other_targets[:, _RATINGS] / SOFTNESS)
        .exp()
        .lerp((-targets[:, _RATINGS] / SOFTNESS).exp(), share)
    )
    sides = other_targets[:, _SIDES].lerp(targets[:, _SIDES], share)
    own, other = (_lost(t)[:, None] * t[:, _CAUSES].nan_to_num() for t in (targets, other_targets))
    causes = other.lerp(own, share)
    mixed = [-SOFTNESS * ratings.log(), sides, causes / causes.sum(dim=1, keepdim=True)]
    return others.lerp(means, share), torch.cat(mixed, dim=1)


def _step_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    marks = 1 + len(MARKS)
    return 4 * functional.binary_cross_entropy_with_logits(
        outputs[..., :marks], targets[..., :marks]
    ) + 0.7 * functional.smooth_l1_loss(outputs[..., marks:], targets[..., marks:])


def loss_of(network: Network, steps: Steps, step_targets: Tensor, span_targets: Tensor) -> Tensor:
    means = steps.mean()
    mixed_means, mixed_targets = _mixtures(means, span_targets)
    outputs, mixed_outputs = network.rate(torch.cat([means, mixed_means])).chunk(2)
    widening = (1 + network.log_brevity_s.exp() / steps.seconds().clamp(min=0.1)).sqrt()
    return (
        _span_loss(outputs, span_targets)
        + 0.03 * _deviation_loss(outputs, span_targets, widening)
        + STEADINESS_WEIGHT * _steadiness_loss(outputs, span_targets)
        + MIXTURE_WEIGHT * _span_loss(mixed_outputs, mixed_targets)
        + _step_loss(steps.outputs, step_targets)
    )
