"""Gradient descent for the convolutional networks."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from voxgauge.training.networks.layers import Stacks

MOMENTUM = 0.95
# Jordan et al.'s quintic, which takes every singular value to about 1 in five rounds.
NEWTON_SCHULZ, ROUNDS = (3.4445, -4.775, 2.0315), 5
ADAM_RMS = 0.2  # Updates are scaled to it, so that Muon and Adam can share a learning rate.


def orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    for _ in range(ROUNDS):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """As torch.optim.Muon, whose bfloat16 products take longer than the backward pass on a
    processor that has no instructions for them."""

    def __init__(self, matrices: Iterable[Tensor], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "decay": decay})
        for matrix in self.param_groups[0]["params"]:
            self.state[matrix]["mean"] = torch.zeros_like(matrix)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            mean = self.state[matrix]["mean"]
            ahead = matrix.grad.lerp(mean.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
            size = group["lr"] * ADAM_RMS * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * group["decay"]).sub_(orthogonalised(ahead), alpha=size)


class Descent:
    """Muon for the hidden matrices and Adam for the rest, for `steps` steps, with a learning rate
    that warms up, holds, and falls to nothing."""

    def __init__(self, network: Stacks, steps: int, rate: float, decay: float = 0.05) -> None:
        def pace(step: int) -> float:
            return min((step + 1) / min(100, 0.1 * steps), 1, (steps - step) / (0.7 * steps))

        hidden = network.hidden_matrices()
        rest = [p for p in network.parameters() if all(p is not matrix for matrix in hidden)]
        optimisers = Muon(hidden, rate, decay), torch.optim.Adam(rest, rate, fused=True)
        self._network = network
        self._schedules = [torch.optim.lr_scheduler.LambdaLR(o, pace) for o in optimisers]

    def step(self, loss: Tensor) -> None:
        self._network.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._network.parameters(), 2, foreach=True)
        for schedule in self._schedules:
            schedule.optimizer.step()
            schedule.step()
