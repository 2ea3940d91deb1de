"""Measures how well scores agree with listeners."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from voxgauge.errors import TableError
from voxgauge.model import Model
from voxgauge.ratings import Rating
from voxgauge.result import Scale
from voxgauge.scoring import score


@dataclass(frozen=True)
class Agreement:
    """Correlations are None for under three points, or if either side is constant."""

    count: int
    pearson: float | None
    spearman: float | None
    rmse: float
    """Of the scores as they are, with no mapping."""


@dataclass(frozen=True)
class Evaluation:
    model: str
    scale: Scale
    per_file: Agreement
    per_condition: Agreement | None
    """Between the means of each condition's files. None if the table has no conditions."""
    unrated: dict[str, str]
    """The status of each file that got no MOS, and so is left out of the figures."""


def agreement(pairs: ArrayLike) -> Agreement:
    """Of (score, listeners' MOS) pairs."""
    scores, listeners = np.asarray(pairs, float).T
    rmse = float(np.sqrt(np.mean((scores - listeners) ** 2)))
    if len(scores) < 3 or min(np.ptp(scores), np.ptp(listeners)) < 1e-9:
        return Agreement(len(scores), None, None, rmse)
    pearson = float(stats.pearsonr(scores, listeners).statistic)
    return Agreement(
        len(scores), pearson, float(stats.spearmanr(scores, listeners).statistic), rmse
    )


def evaluate(ratings: Sequence[Rating], model: Model, scale: Scale | None = None) -> Evaluation:
    """Scores every file. One that cannot be read is an error, since the figures would mislead."""
    pairs, unrated = [], {}
    conditions = defaultdict(list)
    for rating in ratings:
        result = score(rating.file, model=model, scale=scale)
        if result.mos is None:
            unrated[str(rating.file)] = str(result.status)
            continue
        pairs.append((result.mos, rating.mos))
        if rating.condition is not None:
            conditions[rating.condition].append(pairs[-1])
    if not pairs:
        raise TableError(f"none of the {len(ratings)} files holds enough speech to be rated")
    means = [np.mean(members, axis=0) for members in conditions.values()]
    per_condition = agreement(means) if means else None
    return Evaluation(model.id, result.scale, agreement(pairs), per_condition, unrated)
