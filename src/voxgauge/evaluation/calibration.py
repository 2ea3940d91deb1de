"""Fits a monotone map from a model's scores to a user's own scale."""

from collections.abc import Sequence

import numpy as np

from voxgauge.errors import TableError, UsageError
from voxgauge.evaluation.mapping import COEFFICIENTS, fit_monotone_cubic
from voxgauge.evaluation.ratings import Rating
from voxgauge.evaluation.report import Predictions, Sample, predict
from voxgauge.model import Model
from voxgauge.models.file import encode_model
from voxgauge.result import Scale

LEAST_FILES = 2 * COEFFICIENTS
FOLDS = 10
CURVE_POINTS = 401


def calibrate(
    ratings: Sequence[Rating],
    model: Model,
    scale: Scale,
    limits: tuple[float, float],
    model_id: str | None = None,
) -> tuple[bytes, Sample]:
    """The calibrated model's file; and the scores before and after, the latter cross-validated."""
    if scale == "calibrated":
        raise UsageError(
            f"{model.id} is already calibrated; start from the model that it was made of"
        )
    before = predict(ratings, model, scale)
    sample = Sample.of(ratings, [before])
    scores, mos = sample.scores[0], np.array([r.mos for r in sample.ratings])
    if len(mos) < LEAST_FILES:
        raise TableError(f"{len(mos)} files have a score, and a calibration needs {LEAST_FILES}")
    curve = fit_monotone_cubic(scores, mos)(np.linspace(1, 5, CURVE_POINTS))
    if np.ptp(curve) < 1e-6 * (limits[1] - limits[0]):
        raise TableError("the ratings do not rise with the scores, so no rising map fits them")

    held_out, folds = np.empty(len(mos)), np.random.default_rng(0).permutation(len(mos)) % FOLDS
    for fold in np.unique(folds):
        test = folds == fold
        held_out[test] = np.clip(
            fit_monotone_cubic(scores[~test], mos[~test])(scores[test]), *limits
        )
    entries = model.entries() | {
        "calibration.scale": scale,
        "calibration.curve": np.maximum.accumulate(curve.astype(np.float32)),
        "calibration.limits": limits,
        "calibration.deviation": np.sqrt(np.mean((held_out - mos) ** 2)),
    }
    rest = iter(held_out.tolist())
    after = Predictions(
        "calibrated, cross-validated",
        [v if isinstance(v, str) else next(rest) for v in before.values],
    )
    return encode_model(model.method, entries, model_id), Sample.of(ratings, [after, before])
