"""Trains one of the papers' methods from nothing, on simulated clips."""

import math
from typing import Any, NamedTuple

import numpy as np

from voxgauge.model import Model
from voxgauge.models.file import encode_model
from voxgauge.scoring import score
from voxgauge.training.corpora import Corpora
from voxgauge.training.devices import cores
from voxgauge.training.labels.examples import recordings_of
from voxgauge.training.labels.mixing import LISTENER_DEVIATION
from voxgauge.training.trainer import Trainer


class Trained(NamedTuple):
    model: bytes
    """The model's file."""
    label_rmse: float
    """Against the labels of the held-out speakers, or of the others if none is held out."""


def train_on_corpora(
    trainer: Trainer[Any],
    corpora: Corpora,
    model_id: str | None = None,
    *,
    device: str | None = None,
) -> Trained:
    """`device` is where the labellers run. The method itself is fitted on the processor."""
    with cores(trainer.jobs):
        examples = corpora.examples(trainer.jobs, device)
        training, held_out = (
            recordings_of([e for e in examples if e.held_out == side], trainer.seed)
            for side in (False, True)
        )
        trainer.check_enough(len(training))
        trainer.learn_base(training)
        entries = trainer.train(trainer.analyse(training), [r.mos for r in training])
    draft = Model(encode_model(trainer.method, entries | {"deviation": 0}, None))
    scores = [(score(r.samples, r.rate_hz, model=draft).mos, r.mos) for r in held_out or training]
    error = math.sqrt(np.mean([(got - label) ** 2 for got, label in scores if got is not None]))
    entries |= {"deviation": math.hypot(error, LISTENER_DEVIATION)}
    return Trained(encode_model(trainer.method, entries, model_id), error)
