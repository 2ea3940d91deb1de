"""Trains a generator against a discriminator: the non-saturating loss, with an R1 penalty."""

import copy
import pickle
import time
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus
from tqdm import tqdm

from voxgauge.errors import UsageError
from voxgauge.gan.spectrogram import Blocks
from voxgauge.tables.writing import replacing
from voxgauge.training.devices import choose_device
from voxgauge.training.gan.networks import Architecture, Generator, make_discriminator

BATCH = 64
BETAS = (0.5, 0.99)
PENALTY, PENALTY_EVERY = 1.0, 4  # Applied to one step in four, it costs little.
AVERAGED_STEPS = 500  # The generator that is kept is a running mean over about so many.
BASIS_IMAGES = 8000
CHECKPOINT_EVERY_S = 60


class _Components(nn.Module):
    """Images as their first principal components, at a mean variance of one."""

    mean: Tensor
    axes: Tensor
    scale: Tensor

    def __init__(self, blocks: Blocks, count: int) -> None:
        super().__init__()
        chosen = torch.randint(len(blocks.starts), (min(BASIS_IMAGES, 8 * len(blocks.starts)),))
        images = torch.from_numpy(blocks.images(chosen.numpy()))
        self.register_buffer("mean", images.mean(0))
        _, values, axes = torch.svd_lowrank(images - self.mean, count + 16)
        self.register_buffer("axes", axes[:, :count].contiguous())
        self.register_buffer("scale", (values[:count].square().mean() / len(images)).sqrt())

    def forward(self, images: Tensor) -> Tensor:
        return (images - self.mean) @ self.axes / self.scale

    def undo_in(self, generator: Generator) -> Generator:
        """A generator of images, from one of components whose last layer is linear."""
        result = Generator((*generator.widths[:-1], len(self.mean)), generator.activations)
        for new, old in zip(result.layers[:-1], generator.layers, strict=False):
            new.load_state_dict(old.state_dict())
        last, axes = generator.layers[-1], self.axes * self.scale
        result.layers[-1].load_state_dict(
            {"weight": axes @ last.weight, "bias": axes @ last.bias + self.mean}
        )
        return result


class Contest:
    """A training in progress."""

    def __init__(self, blocks: Blocks, architecture: Architecture, seed: int, device: str) -> None:
        self.blocks, self.seed, self.step = blocks, seed, 0
        self.device = torch.device(device)
        self._identity = f"{architecture}, seed {seed}, data {zlib.crc32(blocks.rows.data):08x}"
        torch.manual_seed(seed)
        count = architecture.components
        self.view = _Components(blocks, count) if count else nn.Identity()
        size = count or blocks.rows.shape[1] ** 2
        self.generator = architecture.generator(size)
        self.discriminator = make_discriminator(architecture, size)
        self.average = copy.deepcopy(self.generator).requires_grad_(False)
        networks = self.generator, self.discriminator, self.average, self.view
        for network in networks:
            network.to(self.device)
        self._optimisers = [
            torch.optim.Adam(network.parameters(), architecture.learning_rate, BETAS, fused=True)
            for network in networks[:2]
        ]
        self._parts: list[Any] = [*networks, *self._optimisers]

    def advance(self) -> None:
        # Each step has its own seed, so a resumed run draws what an unbroken one would.
        rng = np.random.default_rng([self.seed, self.step])
        images = self.blocks.images(rng.integers(len(self.blocks.starts), size=BATCH))
        latents = rng.standard_normal((BATCH, self.generator.widths[0]), np.float32)
        penalised = self.step % PENALTY_EVERY == 0
        real = self.view(torch.from_numpy(images).to(self.device)).requires_grad_(penalised)
        fake = self.generator(torch.from_numpy(latents).to(self.device))

        def descend(optimiser: torch.optim.Optimizer, loss: Tensor) -> None:
            optimiser.zero_grad()
            torch.autograd.backward(loss, inputs=optimiser.param_groups[0]["params"])
            optimiser.step()

        odds = self.discriminator(real)
        loss = softplus(-odds).mean() + softplus(self.discriminator(fake.detach())).mean()
        if penalised:
            (slope,) = torch.autograd.grad(odds.sum(), real, create_graph=True)
            loss = loss + PENALTY * PENALTY_EVERY / 2 * slope.square().sum(1).mean()
        descend(self._optimisers[1], loss)
        descend(self._optimisers[0], softplus(-self.discriminator(fake)).mean())

        self.step += 1
        for mean, now in zip(self.average.parameters(), self.generator.parameters(), strict=True):
            mean.lerp_(now.detach(), 1 / min(self.step, AVERAGED_STEPS))

    def result(self) -> Generator:
        """A generator of whole images, on the CPU."""
        if isinstance(self.view, _Components):
            return self.view.undo_in(self.average).requires_grad_(False)
        return copy.deepcopy(self.average).cpu()

    def save(self, path: Path) -> None:
        """An interruption leaves the previous checkpoint whole."""
        states = [part.state_dict() for part in self._parts]
        with replacing(path) as file:
            torch.save({"identity": self._identity, "step": self.step, "states": states}, file)

    def restore(self, path: Path) -> None:
        try:
            saved = torch.load(path, self.device, weights_only=True)
            identity, step, states = saved["identity"], saved["step"], saved["states"]
        except (pickle.UnpicklingError, EOFError, LookupError, RuntimeError, TypeError) as error:
            raise UsageError(f"{path} is not a checkpoint that `voxgauge train` wrote") from error
        if identity != self._identity:
            raise UsageError(
                f"{path} is the checkpoint of other speech, another architecture or another seed; "
                "remove it, or name another with --checkpoint"
            )
        self.step = step
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)


def train_generator(
    blocks: Blocks,
    architecture: Architecture,
    steps: int,
    seed: int = 0,
    checkpoint: Path | None = None,
    device: str | None = None,
) -> Generator:
    """Goes on from `checkpoint` if it exists, and keeps it up to date."""
    contest = Contest(blocks, architecture, seed, choose_device(device))
    saved_s = time.monotonic()
    if checkpoint and checkpoint.exists():
        contest.restore(checkpoint)
        if contest.step > steps:
            raise UsageError(f"{checkpoint} is at step {contest.step}, past the {steps} asked for")
    done = contest.step
    for _ in tqdm(range(done, steps), "training", steps, False, initial=done, disable=None):
        contest.advance()
        due = contest.step == steps or time.monotonic() - saved_s >= CHECKPOINT_EVERY_S
        if checkpoint and due:
            contest.save(checkpoint)
            saved_s = time.monotonic()
    return contest.result()
