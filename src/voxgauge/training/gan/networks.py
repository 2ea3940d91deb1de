"""The generator and the discriminator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn

Activation = Literal["linear", "relu", "leaky", "sigmoid"]

LEAK = 0.2
_FUNCTIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "linear": lambda x: x,
    "relu": torch.relu,
    "leaky": lambda x: nn.functional.leaky_relu(x, LEAK),
    "sigmoid": torch.sigmoid,
}


@dataclass(frozen=True)
class Architecture:
    hidden: tuple[int, ...]
    activations: tuple[Activation, ...]
    """The generator's: one for each hidden layer, then the output's."""
    discriminator: tuple[int, ...]
    maxout_pieces: int = 1
    """One gives the discriminator leaky rectifiers instead."""
    components: int | None = None
    """If given, both networks train on so many principal components. A narrow generator cannot
    make the grain of a spectrogram, and a discriminator that saw the grain would need no more."""
    latents: int = 100
    learning_rate: float = 5e-4

    def generator(self, outputs: int) -> "Generator":
        return Generator((self.latents, *self.hidden, outputs), self.activations)


ARCHITECTURES = {
    "compact": Architecture((28, 28), ("leaky", "leaky", "linear"), (256, 256), components=64),
    # Section 5.6.2, after Goodfellow et al.'s networks for CIFAR-10.
    "thesis": Architecture(
        (8000, 8000), ("relu", "sigmoid", "linear"), (1600, 1600), 5, learning_rate=1e-4
    ),
}


class Generator(nn.Module):
    def __init__(self, widths: Sequence[int], activations: Sequence[Activation]) -> None:
        super().__init__()
        self.widths, self.activations = tuple(widths), tuple(activations)
        self.layers = [nn.Linear(*pair) for pair in pairwise(widths)]
        self.registered = nn.ModuleList(self.layers)

    def forward(self, x: Tensor) -> Tensor:
        for layer, activation in zip(self.layers, self.activations, strict=True):
            x = _FUNCTIONS[activation](layer(x))
        return x

    def start(self) -> Tensor:
        """Where inversion begins: the prior's mean, unless plain rectifiers could all be off there
        and pass no gradient."""
        if "relu" not in self.activations:
            return torch.zeros(self.widths[0])
        return torch.randn(self.widths[0], generator=torch.Generator().manual_seed(0))


class _Maxout(nn.Module):
    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.pieces = pieces

    def forward(self, x: Tensor) -> Tensor:
        return x.reshape(len(x), -1, self.pieces).amax(-1)


def make_discriminator(architecture: Architecture, inputs: int) -> nn.Module:
    """It gives the log odds that an image is real."""
    pieces, widths = architecture.maxout_pieces, (inputs, *architecture.discriminator)
    layers: list[nn.Module] = []
    for before, after in pairwise(widths):
        layers += [
            nn.Linear(before, after * pieces),
            _Maxout(pieces) if pieces > 1 else nn.LeakyReLU(LEAK),
        ]
    return nn.Sequential(*layers, nn.Linear(widths[-1], 1))
