"""Discriminative refinement. Maximum likelihood spends a class's Gaussians on talkers and
microphones; this moves them so that the posterior's mean tells the ratings apart."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from voxgauge import _core
from voxgauge.training.hmm.markov import VARIANCE_FLOOR, Hmm, linear_form
from voxgauge.training.trainer import Array

BATCH = 32
LEARNING_RATE = 0.02
DECAY = 0.05  # Back toward the maximum-likelihood models.
# How far a rating is taken to lie from its own class, which sets the posterior that it asks for.
RATING_SPREAD = 0.35


def posterior_loss(logits: Tensor, mos: Tensor, class_mos: Tensor) -> Tensor:
    wanted = (-0.5 * ((mos[..., None] - class_mos) / RATING_SPREAD) ** 2).softmax(-1)
    error = logits.softmax(-1) @ class_mos - mos
    return torch.mean(error**2 - 0.3 * (wanted * logits.log_softmax(-1)).sum(-1))


def refine(
    models: Sequence[Hmm],
    log_priors: Array,
    class_mos: Array,
    sharpness: float,
    sequences: Sequence[Array],
    mos: Array,
    epochs: int,
    seed: int,
) -> list[Hmm]:
    """A log-likelihood's gradient in the linear form is the expectation step's moments, so the core
    does the heavy part and autograd carries it on to the weights, means and variances."""
    log_weights, means, covariances = (
        torch.tensor(np.stack([getattr(m, name) for m in models]), dtype=torch.float32).flatten(
            0, 1
        )
        for name in ("weights", "means", "covariances")
    )
    log_weights, full = (
        log_weights.log().view(len(models), *models[0].weights.shape),
        models[0].full,
    )
    spread = (covariances.diagonal(dim1=-2, dim2=-1) if full else covariances).sqrt()
    changes = [torch.zeros_like(x, requires_grad=True) for x in (log_weights, means, means)]

    def moved() -> tuple[Tensor, Tensor, Tensor]:
        stretch = changes[2].exp()
        wider = (
            covariances * stretch[..., None] * stretch[..., None, :]
            if full
            else (covariances * stretch**2).clamp(min=VARIANCE_FLOOR)
        )
        return (
            (log_weights + changes[0]).log_softmax(1).flatten(0, 1),
            means + spread * changes[1],
            wider,
        )

    rng = np.random.default_rng(seed)
    batches = [
        b
        for _ in range(epochs)
        for b in np.array_split(rng.permutation(len(mos)), -(-len(mos) // BATCH))
    ]
    optimiser = torch.optim.AdamW(
        changes, LEARNING_RATE / sharpness, weight_decay=DECAY * sharpness, fused=True
    )
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
    for batch in batches:
        forms = torch.unflatten(linear_form(*moved()), 1, (len(models), -1)).movedim(1, 0)
        natives = [
            _core.MarkovModel(m.starts, m.transitions, f)
            for m, f in zip(models, forms.detach().numpy(), strict=True)
        ]
        gradient = np.zeros(forms.shape)
        for i in batch:
            counts = [native.expect([sequences[i]]) for native in natives]
            weight = sharpness / len(sequences[i])
            logits = torch.tensor([weight * c[0] for c in counts] + log_priors, requires_grad=True)
            (pulls,) = torch.autograd.grad(
                posterior_loss(logits, torch.tensor(mos[i]), torch.tensor(class_mos)), logits
            )
            for index, pull in enumerate(pulls.tolist()):
                gradient[index] += weight * pull / len(batch) * counts[index][3]
        optimiser.zero_grad()
        torch.autograd.backward(forms, torch.from_numpy(gradient).float())
        optimiser.step()
        schedule.step()

    parts = (np.split(x.detach().double().numpy(), len(models)) for x in moved())
    return [
        replace(m, weights=np.exp(w), means=u, covariances=c)
        for m, w, u, c in zip(models, *parts, strict=True)
    ]
