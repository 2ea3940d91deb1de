"""Gradient descent for the convolutional networks."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

import torch
from torch import Tensor, nn

from voxgauge.training.networks.layers import Stacks

MOMENTUM = 0.95
# Jordan et al.'s quintic, which takes every singular value to about 1 in five rounds.
NEWTON_SCHULZ, ROUNDS = (3.4445, -4.775, 2.0315), 5
ADAM_RMS = 0.2  # Updates are scaled to it, so that Muon and Adam can share a learning rate.


def low_precision(device: str) -> AbstractContextManager[Any]:
    """bfloat16, where the device has instructions for it and so is faster."""
    kind = torch.device(device).type
    return torch.autocast(
        kind, torch.bfloat16, kind != "cpu" or torch.cpu._is_avx512_bf16_supported()
    )


def orthogonalised(matrices: Tensor) -> Tensor:
    """Of shape (matrices, rows, columns). Rows and columns of zeros stay so."""
    a, b, c = NEWTON_SCHULZ
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(ROUNDS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """As torch.optim.Muon, but in single precision and with all the matrices in one batch. These
    networks' are so small that starting each product takes longer than doing it."""

    def __init__(self, matrices: Iterable[Tensor], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "decay": decay})
        own = self.param_groups[0]["params"]
        self._gradients = own[0].new_zeros(
            len(own), *map(max, zip(*(m.shape for m in own), strict=True))
        )
        self._sizes = own[0].new_tensor([[[ADAM_RMS * max(m.shape) ** 0.5]] for m in own])
        self.state[own[0]]["means"] = torch.zeros_like(self._gradients)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        matrices = group["params"]

        def parts(batch: Tensor) -> list[Tensor]:
            return [own[: len(m), : m.shape[1]] for own, m in zip(batch, matrices, strict=True)]

        for part, matrix in zip(parts(self._gradients), matrices, strict=True):
            part.copy_(matrix.grad)
        means = self.state[matrices[0]]["means"].lerp_(self._gradients, 1 - MOMENTUM)
        updates = orthogonalised(self._gradients.lerp(means, MOMENTUM)) * self._sizes
        for matrix, update in zip(matrices, parts(updates), strict=True):
            matrix.mul_(1 - group["lr"] * group["decay"]).sub_(update, alpha=group["lr"])


class Descent:
    """Muon for the hidden matrices and Adam for the rest, for `steps` steps, with a learning rate
    that warms up, holds, and falls to nothing."""

    def __init__(self, network: Stacks, steps: int, rate: float, decay: float = 0.05) -> None:
        hidden = network.hidden_matrices()
        rest = [p for p in network.parameters() if all(p is not matrix for matrix in hidden)]
        self._optimisers = Muon(hidden, rate, decay), torch.optim.Adam(rest, rate, fused=True)
        self._network, self._parameters = network, [*hidden, *rest]
        self._steps, self._rate, self._done = steps, rate, 0

    def step(self, loss: Tensor) -> None:
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._parameters, 2, foreach=True)
        warming = (self._done + 1) / min(100, 0.1 * self._steps)
        pace = min(warming, 1, (self._steps - self._done) / (0.7 * self._steps))
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = self._rate * pace
            optimiser.step()
            optimiser.zero_grad()
        self._done += 1

    def state(self) -> dict[str, Any]:
        """All that is needed to go on from here, the network's weights included."""
        optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
        return {"network": self._network.state_dict(), "optimisers": optimisers, "done": self._done}

    def restore(self, state: dict[str, Any]) -> None:
        self._network.load_state_dict(state["network"])
        for optimiser, own in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(own)
        self._done = state["done"]
