"""Trains a method from nothing, on a simulated corpus."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from voxgauge.errors import UsageError
from voxgauge.model import Model
from voxgauge.models.file import encode_model
from voxgauge.scoring import score
from voxgauge.training.labels.examples import Example, prepare_examples, recordings_of
from voxgauge.training.labels.mixing import LISTENER_DEVIATION
from voxgauge.training.labels.opinions import collect_opinions
from voxgauge.training.simulator.corpus import read_corpus
from voxgauge.training.trainer import Trainer


def labelled_examples(
    corpora: Sequence[Path],
    labels: Path,
    jobs: int,
    clips: int | None = None,
    speech: Collection[str] = (),
) -> list[Example]:
    """The first `clips` clips, or all. `speech` keeps those made from the named folders."""
    chosen = [
        c
        for corpus in corpora
        for c in read_corpus(corpus)
        if c.has_speech and (not speech or c.entry["speaker"].split("/")[0] in speech)
    ][:clips]
    if not any(clip.entry["split"] == "train" for clip in chosen):
        raise UsageError("the corpus has no such speech outside the held-out speakers")
    return prepare_examples(chosen, collect_opinions(chosen, labels, jobs), jobs)


def train_on_examples(
    trainer: Trainer[Any], examples: Sequence[Example], model_id: str | None = None
) -> tuple[bytes, float]:
    """The model's file, and its RMSE against the labels of the held-out speakers, or if there are
    none, of the others."""
    training, held_out = (
        recordings_of([e for e in examples if e.held_out == side], trainer.seed)
        for side in (False, True)
    )
    trainer.learn_base(training)
    entries = trainer.train(trainer.analyse(training), [r.mos for r in training])
    draft = Model(encode_model(trainer.method, entries | {"deviation": 0}, None))
    scores = [(score(r.samples, r.rate_hz, model=draft).mos, r.mos) for r in held_out or training]
    error = math.sqrt(np.mean([(got - label) ** 2 for got, label in scores if got is not None]))
    deviation = math.hypot(error, LISTENER_DEVIATION)
    return encode_model(trainer.method, entries | {"deviation": deviation}, model_id), error
