"""Fine-tunes a `neural` model on a user's ratings.

The layers that look at the audio stay as they are. The rest learns the ratings on one scale, while
all its other outputs, which find speech and causes, are held to what they were.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from voxgauge.errors import UsageError
from voxgauge.model import Model, ModelSource, resolve_model, resolve_scale
from voxgauge.models.file import Entries
from voxgauge.result import SCALES, Scale
from voxgauge.training.neural.tunable import Heard, tunable
from voxgauge.training.rated_window import RatedWindow
from voxgauge.training.trainer import Array, Trainer

BATCH = 8
LEARNING_RATE = 1e-4


@dataclass
class NeuralTrainer(Trainer[Heard]):
    method = "neural"

    scale: Scale = "wideband"
    epochs: int = 10
    start_from: ModelSource = None
    """The model to fine-tune. By default, the shipped one."""

    def __post_init__(self) -> None:
        self._start = resolve_model("neural", self.start_from)
        if self._start.scales == ("calibrated",):
            raise UsageError(
                f"{self._start.id} is calibrated; start from the model that it was made of"
            )
        resolve_scale(self.scale, self._start)

    def starting_model(self) -> Model:
        return self._start

    @torch.no_grad()
    def analyse(self, recordings: Sequence[RatedWindow]) -> list[Heard]:
        return list(map(tunable(self._start.entries()).hear, recordings))

    def fit(self, rows: Sequence[Heard], mos: Array) -> Entries:
        entries = self._start.entries()
        network, names = tunable(entries), entries["outputs"].split()
        output, held = names.index(self.scale), torch.tensor([n not in SCALES for n in names])
        with torch.no_grad():
            before = list(map(network.outputs, rows))
            # The offset between two tests is the largest difference, and needs no descent.
            offset = mos.mean() - np.mean([whole[output] for _, whole in before])
            network.learning()[-1][output] += offset

        rng = np.random.default_rng(self.seed)
        batches = [
            b
            for _ in range(self.epochs)
            for b in np.array_split(rng.permutation(len(rows)), -(-len(rows) // BATCH))
        ]
        optimiser = torch.optim.Adam(network.learning(), LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
        for batch in batches:
            optimiser.zero_grad()
            for i in batch:
                (steps, whole), (old_steps, old_whole) = network.outputs(rows[i]), before[i]
                drift = functional.mse_loss(steps, old_steps) + functional.mse_loss(
                    whole[held], old_whole[held]
                )
                torch.autograd.backward(((whole[output] - mos[i]) ** 2 + 0.3 * drift) / len(batch))
            optimiser.step()
            schedule.step()
        return network.entries() | {"scales": self.scale}
