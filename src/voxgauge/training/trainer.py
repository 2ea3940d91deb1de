"""What a method provides in order to be trained on rated recordings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from voxgauge.errors import UsageError
from voxgauge.model import Model, resolve_model
from voxgauge.models.file import Entries
from voxgauge.result import Scale
from voxgauge.training.rated_window import RatedWindow

Array = NDArray[Any]
Row = TypeVar("Row")

LEAST_RECORDINGS = 8


@dataclass
class Trainer(ABC, Generic[Row]):
    """A subclass's fields are the method's settings."""

    method: ClassVar[str]
    inherits: ClassVar[tuple[str, ...]] = ()
    """The beginnings of the names of the entries that ratings alone cannot teach."""

    seed: int = 0
    jobs: int = 1
    scale: Scale = "narrowband"
    _base: Entries | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.method != "neural" and self.scale != "narrowband":
            raise UsageError(
                f"{self.method} hears only the telephone band, so its scale is narrowband"
            )

    @property
    def base(self) -> Entries:
        """Those entries: from `learn_base` if it was called, and else from the shipped model."""
        if self._base is None:
            shipped = resolve_model(self.method, None).entries() if self.inherits else {}
            self._base = {k: v for k, v in shipped.items() if k.startswith(self.inherits)}
        return self._base

    def starting_model(self) -> Model:
        """The model that a user has before this training, to compare the new one with."""
        return Model.shipped(self.method)

    def learn_base(self, simulated: Sequence[RatedWindow]) -> None:
        """Fits the inherited entries afresh, from what the simulator knows."""

    @abstractmethod
    def analyse(self, recordings: Sequence[RatedWindow]) -> Sequence[Row | None]:
        """Measures each recording on its own; None if it cannot be used. Nothing is fitted here,
        so cross-validation can share the result between its folds."""

    @abstractmethod
    def fit(self, rows: Sequence[Row], mos: Array) -> Entries:
        """All of a model's entries but `base` and its deviation."""

    @staticmethod
    def check_enough(recordings: int) -> None:
        if recordings < LEAST_RECORDINGS:
            raise UsageError(
                f"only {recordings} recordings with speech are left to fit on, "
                f"and {LEAST_RECORDINGS} are needed"
            )

    def train(self, rows: Sequence[Row | None], mos: Sequence[float]) -> Entries:
        usable = [(row, rating) for row, rating in zip(rows, mos, strict=True) if row is not None]
        self.check_enough(len(usable))
        return self.base | self.fit(
            [row for row, _ in usable], np.array([rating for _, rating in usable])
        )
