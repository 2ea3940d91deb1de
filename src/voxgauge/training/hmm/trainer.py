"""One Markov model for each of nine classes of quality."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import torch
from scipy import optimize

from voxgauge import _core
from voxgauge.models.file import Entries
from voxgauge.training.hmm.markov import Hmm
from voxgauge.training.hmm.refinement import posterior_loss, refine
from voxgauge.training.rated_window import RatedWindow, analyse_all
from voxgauge.training.trainer import Array, Trainer

ROUNDS, ADAPTATION_ROUNDS = 10, 2
BACKGROUND_SEQUENCES = 1500
RELEVANCE_FRAMES = 30  # What the background model counts for in each component of a class.


def class_of(mos: Array) -> Array:
    """The paper's classes: the nearest half point, counted from 0 for a MOS of 1."""
    return np.asarray(np.clip(np.floor(2 * mos - 1.5), 0, 8), int)


@dataclass
class HmmTrainer(Trainer[Array]):
    """With `paper`, the method is as published: linear energies, 16 states of 16 full-covariance
    components, each class fitted alone, and an untempered posterior. The orders can be changed."""

    method = "hmm"

    paper: bool = False
    states: int = 16
    components: int | None = None
    covariance: Literal["diagonal", "full"] | None = None
    epochs: int = 3
    """Of discriminative refinement."""

    @property
    def _feature_settings(self) -> tuple[bool, bool, int]:
        return (False, False, 0) if self.paper else (True, True, 2)

    def analyse(self, recordings: Sequence[RatedWindow]) -> list[Array]:
        return analyse_all(
            lambda x: _core.bark_features(x, *self._feature_settings), recordings, self.jobs
        )

    def _start(self, sequences: Sequence[Array]) -> Hmm:
        full = self.covariance == "full" if self.covariance else self.paper
        components = self.components or (16 if self.paper else 4)
        return Hmm.from_clusters(sequences, self.states, components, full, self.seed).refit(
            sequences, ROUNDS, self.jobs
        )

    def _adapted(self, sequences: Sequence[Array], classes: Sequence[Sequence[Array]]) -> list[Hmm]:
        background = self._start(sequences[:: -(-len(sequences) // BACKGROUND_SEQUENCES)])
        prior = background.as_counts(RELEVANCE_FRAMES)
        return [
            background.refit(members, ADAPTATION_ROUNDS, self.jobs, prior) for members in classes
        ]

    def fit(self, rows: Sequence[Array], mos: Array) -> Entries:
        sample = np.concatenate(rows[:: -(-len(rows) // BACKGROUND_SEQUENCES)])
        mean, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + 1e-6)
        sequences = [(row - mean) * scale for row in rows]
        labels = class_of(mos)
        present, sizes = np.unique(labels, return_counts=True)
        classes = [[sequences[i] for i in np.flatnonzero(labels == c)] for c in present]
        log_priors = np.log(sizes / len(mos))
        if self.paper:
            models, class_mos, sharpness = (
                [self._start(members) for members in classes],
                1 + present / 2,
                0.0,
            )
        else:
            models = self._adapted(sequences, classes)
            class_mos = np.array([mos[labels == c].mean() for c in present])
            sharpness = _fit_sharpness(models, log_priors, class_mos, sequences, mos)
            if self.epochs:
                models = refine(
                    models, log_priors, class_mos, sharpness, sequences, mos, self.epochs, self.seed
                )

        entries: dict[str, Any] = {
            "features": self._feature_settings,
            "features.mean": mean,
            "features.scale": scale,
            "covariance": "full" if models[0].full else "diagonal",
            "sharpness": sharpness,
        }
        for c, model, score, log_prior in zip(present, models, class_mos, log_priors, strict=True):
            parts = {
                "starts": model.starts,
                "transitions": model.transitions,
                "emissions": model.emissions(),
                "mos": score,
                "log_prior": log_prior,
            }
            entries |= {f"mos_{1 + c / 2:.1f}.{name}": value for name, value in parts.items()}
        return entries


def _fit_sharpness(
    models: Sequence[Hmm],
    log_priors: Array,
    class_mos: Array,
    sequences: Sequence[Array],
    mos: Array,
) -> float:
    """The limits guard against a few recordings, which their own classes fit too well."""
    sample = slice(None, None, -(-len(mos) // 1000))
    natives = [model.native() for model in models]
    per_frame = np.array(
        [[n.log_likelihood(s) / len(s) for n in natives] for s in sequences[sample]]
    )

    def loss(sharpness: float) -> float:
        arguments = sharpness * per_frame + log_priors, mos[sample], class_mos
        return float(posterior_loss(*map(torch.tensor, arguments)))

    return float(optimize.minimize_scalar(loss, bounds=(0.2, 2), method="bounded").x)
