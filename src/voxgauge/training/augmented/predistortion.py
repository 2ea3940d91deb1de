"""Fits the pre-distortion of the thesis's section 4.4. The core applies it."""

import warnings
from collections.abc import Sequence
from typing import Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from voxgauge import _core
from voxgauge.models.file import Entries, encode_model
from voxgauge.training.trainer import Array

Target = Literal["minmax", "uniform", "gaussian"]

TARGETS: tuple[Target, ...] = ("minmax", "uniform", "gaussian")
COMPONENTS = 3
MOST_ROWS = 3000
# Of the feature's variance. It keeps the spike of a mostly-zero feature a step of finite slope.
VARIANCE_FLOOR = 1e-4


def _mixture(values: Array) -> Array:
    """Rows of weights, means and deviations."""
    centre, spread = values.mean(), values.std()
    z = (values[:, None] - centre) / spread
    distinct = np.unique(z)
    count = min(COMPONENTS, len(distinct))
    starts = np.quantile(distinct, np.linspace(0, 1, 2 * count + 1)[1::2], method="nearest")
    mixture = GaussianMixture(
        count,
        covariance_type="diag",
        reg_covar=VARIANCE_FLOOR,
        init_params="random_from_data",
        weights_init=np.full(count, 1 / count),
        means_init=starts[:, None],
        precisions_init=np.full((count, 1), 4.0),
        max_iter=50,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(z)
    fitted = np.tile([[0.0], [0.0], [1.0]], COMPONENTS)
    fitted[:, :count] = (
        mixture.weights_,
        centre + spread * mixture.means_[:, 0],
        spread * np.sqrt(mixture.covariances_[:, 0]),
    )
    return fitted


def fit_predistortion(rows: Array, features: Sequence[int], target: Target) -> Entries:
    """Maps the chosen columns. One that never varies is mapped to the middle, whatever it holds."""
    mixtures = []
    for values in rows[:, features].astype(float).T:
        sample = values[:: -(-len(values) // MOST_ROWS)] if target != "minmax" else values
        if np.ptp(sample) <= 1e-7 * np.abs(sample).max():
            huge = 1e30
            mixtures.append(
                np.tile(
                    [[1 / COMPONENTS], [-huge / 2 if target == "minmax" else 0], [huge]], COMPONENTS
                )
            )
        elif target == "minmax":
            mixtures.append(np.tile([[1], [values.min()], [np.ptp(values)]], COMPONENTS))
        else:
            mixtures.append(_mixture(sample))
    return {
        "predistortion.features": features,
        "predistortion.targets": [TARGETS.index(target)] * len(features),
        "predistortion.mixtures": np.array(mixtures),
    }


def predistort(entries: Entries, rows: Array) -> Array:
    return _core.predistort(encode_model("augmented", entries, None), rows).astype(float)
