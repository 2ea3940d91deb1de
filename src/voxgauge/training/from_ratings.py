"""Trains a method on a listening test, and cross-validates it."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold
from tqdm import tqdm

from voxgauge.audio import read_parties
from voxgauge.errors import AudioError, TableError
from voxgauge.evaluation.ratings import Rating
from voxgauge.evaluation.report import Predictions, Sample, predict
from voxgauge.model import Model
from voxgauge.models.file import encode_model
from voxgauge.scoring import score
from voxgauge.training.devices import cores
from voxgauge.training.rated_window import RatedWindow
from voxgauge.training.trainer import Trainer

FOLDS = 7


def windows_of(file: Path, mos: float = math.nan) -> list[RatedWindow]:
    """The windows that scoring would cut the file into and find speech in, each with its rating."""
    parties = read_parties(file)
    if len(parties) > 1:
        raise AudioError(
            f"{file}: it has {len(parties)} channels; save the one that was rated as mono"
        )
    samples, rate = parties[0]
    windows = [window for window in score(samples, rate).windows if window.status == "ok"]
    return [
        RatedWindow(samples[round(w.start_s * rate) : round(w.end_s * rate)], rate, mos)
        for w in windows
    ]


def folds_of(ratings: Sequence[Rating], grouping: str, folds: int) -> Iterator[tuple[Any, Any]]:
    """Indices to train on and to test on. No group is on both sides."""
    groups = [getattr(rating, grouping) for rating in ratings]
    if None in groups:
        raise TableError(f"the table has no '{grouping}' column to cross-validate by")
    if len(set(groups)) < 2:
        raise TableError(f"every row has the same {grouping}, so none can be left out")
    yield from GroupKFold(min(folds, len(set(groups)))).split(groups, groups=list(map(str, groups)))


def _analyses(trainer: Trainer[Any], ratings: Sequence[Rating]) -> list[list[Any]]:
    """For each file, those of its windows. Only a few files' audio is in memory at a time."""
    rows: list[list[Any]] = []
    for start in tqdm(range(0, len(ratings), 64), "reading", leave=False, disable=None):
        windows = [windows_of(rating.file) for rating in ratings[start : start + 64]]
        analysed = iter(trainer.analyse([window for file in windows for window in file]))
        rows += [[next(analysed) for _ in file] for file in windows]
    return rows


def train_on_ratings(
    trainer: Trainer[Any],
    ratings: Sequence[Rating],
    cross_validate: str | None = None,
    folds: int = FOLDS,
    model_id: str | None = None,
) -> tuple[bytes, Sample]:
    """The file of a model fitted on all the ratings, and two scores for each rating.

    The first is from a model that was fitted without the rating's group, and the spread of those
    errors sets the model's intervals. The second is from the starting model. The groups are
    by `cross_validate`: conditions if the ratings have them, and else files.
    """
    grouping = cross_validate or ("file" if ratings[0].condition is None else "condition")
    splits = list(folds_of(ratings, grouping, folds))

    def entries_from(indices: Sequence[int]) -> dict[str, Any]:
        return trainer.train(
            [row for i in indices for row in rows[i]],
            [ratings[i].mos for i in indices for _ in rows[i]],
        )

    values: dict[int, float | str] = {}
    with cores(trainer.jobs):
        rows = _analyses(trainer, ratings)
        for train, test in tqdm(splits, "cross-validating", leave=False, disable=None):
            draft = encode_model(trainer.method, entries_from(train) | {"deviation": 0}, None)
            scores = predict([ratings[i] for i in test], Model(draft)).values
            values |= zip(test, scores, strict=True)
        entries = entries_from(range(len(ratings)))
    name = f"{trainer.method}, in {len(splits)} folds by {grouping}"
    after = Predictions(name, [values[i] for i in range(len(ratings))])
    before = predict(ratings, trainer.starting_model(), trainer.scale)
    sample = Sample.of(ratings, [after, before])
    entries["deviation"] = np.sqrt(
        np.mean((sample.scores[0] - [r.mos for r in sample.ratings]) ** 2)
    )
    return encode_model(trainer.method, entries, model_id), sample
