"""The one-hidden-layer network of csrc/net/perceptron.h, and a loop that fits it."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from voxgauge.models.file import Entries


class Perceptron(nn.Module):
    """Standardises its input as `sample` is spread; the core gets that folded into the weights."""

    def __init__(self, sample: Tensor, units: int) -> None:
        super().__init__()
        deviation, self.mean = torch.std_mean(sample, dim=0, correction=0)
        self.deviation = deviation + 1e-3
        self.hidden = nn.Linear(sample.shape[1], units)
        self.output = nn.Linear(units, 1)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.output(self.hidden((x - self.mean) / self.deviation).tanh())
        return y[..., 0]

    @torch.no_grad()
    def entries(self, name: str) -> Entries:
        weights = self.hidden.weight / self.deviation
        return {
            f"{name}.hidden_weights": weights.T.numpy(),
            f"{name}.hidden_bias": (self.hidden.bias - weights @ self.mean).numpy(),
            f"{name}.weights": self.output.weight[0].detach().numpy(),
            f"{name}.bias": self.output.bias.item(),
        }

    def fit(
        self,
        loss_of: Callable[[Tensor], Tensor],
        rows: int,
        *,
        steps: int,
        batch: int,
        decay: float,
    ) -> None:
        """Descends `loss_of` the indices of `batch` random rows, `steps` times."""
        optimiser = torch.optim.AdamW(self.parameters(), weight_decay=decay, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, steps, pct_start=0.1)
        for _ in range(steps):
            optimiser.zero_grad()
            torch.autograd.backward(loss_of(torch.randint(rows, (batch,))))
            optimiser.step()
            schedule.step()
