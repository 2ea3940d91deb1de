"""Knows every method's trainer."""

from typing import Any

from voxgauge.training.anique.trainer import AniqueTrainer
from voxgauge.training.augmented.trainer import AugmentedTrainer
from voxgauge.training.hmm.trainer import HmmTrainer
from voxgauge.training.neural.tuning import NeuralTrainer
from voxgauge.training.p563.trainer import P563Trainer
from voxgauge.training.trainer import Trainer

TRAINERS: dict[str, type[Trainer[Any]]] = {
    trainer.method: trainer
    for trainer in (NeuralTrainer, P563Trainer, AniqueTrainer, AugmentedTrainer, HmmTrainer)
}
