"""Features, then pre-distortion, then a regressor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np

from voxgauge import _core
from voxgauge.models.file import Entries
from voxgauge.training.augmented import regressors
from voxgauge.training.augmented.predistortion import Target, fit_predistortion, predistort
from voxgauge.training.p563 import trainer as p563
from voxgauge.training.rated_window import RatedWindow, analyse_all
from voxgauge.training.trainer import Array, Trainer

USABLE_FEATURES = [i for i, name in enumerate(_core.feature_names()) if name not in p563.UNUSABLE]


@dataclass
class AugmentedTrainer(Trainer[Array]):
    method = "augmented"
    inherits = ("p563.",)

    regressor: Literal["linear", "network", "rvm", "xnv"] = "network"
    units: int = 5
    penalty: float = regressors.PENALTY
    predistortion: Target = "uniform"
    unrated: Sequence[RatedWindow] = ()

    def learn_base(self, simulated: Sequence[RatedWindow]) -> None:
        self._base = p563.fit_analyser(simulated, self.seed, self.jobs)

    def analyse(self, recordings: Sequence[RatedWindow]) -> list[Array | None]:
        return analyse_all(
            partial(_core.extract_features, p563.analyser(self.base)), recordings, self.jobs
        )

    @cached_property
    def _unrated_rows(self) -> Array:
        rows = [row for row in self.analyse(self.unrated) if row is not None]
        return np.reshape(rows, (-1, len(_core.feature_names())))

    def fit(self, rows: Sequence[Array], mos: Array) -> Entries:
        everything = np.concatenate([np.array(rows), self._unrated_rows])
        entries = fit_predistortion(everything, USABLE_FEATURES, self.predistortion)
        x, unrated = np.split(predistort(entries, everything), [len(rows)])
        fits: dict[str, Callable[[], Entries]] = {
            "linear": lambda: regressors.fit_linear(x, mos),
            "network": lambda: regressors.fit_network(x, mos, self.units, self.seed, self.penalty),
            "rvm": lambda: regressors.fit_rvm(x, mos, self.seed),
            "xnv": lambda: regressors.fit_xnv(x, mos, unrated, self.seed),
        }
        return entries | fits[self.regressor]() | {"regressor": self.regressor}
