"""Fine-tunes the shipped network on a user's ratings.

The layers that look at the spectrum stay as they are. The rest learns the ratings on one scale,
while all its other outputs, which find speech and causes, are held to what they were.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from voxgauge.model import resolve_model
from voxgauge.models.file import Entries
from voxgauge.result import SCALES, Scale
from voxgauge.training.neural.network import Network, features
from voxgauge.training.rated_window import RatedWindow
from voxgauge.training.simulator.chain import WIDE_HZ
from voxgauge.training.trainer import Array, Trainer

BATCH = 8
LEARNING_RATE = 1e-4


@dataclass
class NeuralTrainer(Trainer[Tensor]):
    method = "neural"

    scale: Scale = "wideband"
    epochs: int = 10

    @cached_property
    def _shipped(self) -> Network:
        return Network.from_entries(resolve_model("neural", None).entries())

    @torch.no_grad()
    def analyse(self, recordings: Sequence[RatedWindow]) -> list[Tensor]:
        inputs = (features(recording.signal(WIDE_HZ), WIDE_HZ) for recording in recordings)
        return [self._shipped.listen(*(torch.from_numpy(x)[None] for x in pair)) for pair in inputs]

    def fit(self, rows: Sequence[Tensor], mos: Array) -> Entries:
        output, network = SCALES.index(self.scale), copy.deepcopy(self._shipped)
        with torch.no_grad():
            before = [self._shipped.judge(row) for row in rows]
            # The offset between two tests is the largest difference, and needs no descent.
            offset = mos.mean() - np.mean([clip[0, output] for _, clip in before])
            network.get_parameter("head.1.bias")[output] += offset

        rng = np.random.default_rng(self.seed)
        batches = [
            b
            for _ in range(self.epochs)
            for b in np.array_split(rng.permutation(len(rows)), -(-len(rows) // BATCH))
        ]
        optimiser = torch.optim.Adam(
            [*network.context.parameters(), *network.head.parameters()], LEARNING_RATE, fused=True
        )
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
        held = torch.arange(before[0][1].shape[1]) >= 2  # All but the two scales.
        for batch in batches:
            optimiser.zero_grad()
            for i in batch:
                (steps, clip), (old_steps, old_clip) = network.judge(rows[i]), before[i]
                drift = functional.mse_loss(steps, old_steps) + functional.mse_loss(
                    clip[:, held], old_clip[:, held]
                )
                torch.autograd.backward(
                    ((clip[0, output] - mos[i]) ** 2 + 0.3 * drift) / len(batch)
                )
            optimiser.step()
            schedule.step()
        return dict(network.entries()) | {"scales": self.scale}
