"""Fits the `p563` method: the codebook of clean speech, and the linear maps."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

from voxgauge import _core
from voxgauge.models.file import Entries, encode_model
from voxgauge.training.rated_window import RatedWindow, analyse_all
from voxgauge.training.trainer import Array, Trainer

CODEBOOK_ENTRIES = 512
CODEBOOK_FRAMES = 100_000
CLASS_TERMS, OVERALL_TERMS = 12, 11
# A score must not depend on the recording's gain or polarity, as these do.
UNUSABLE = ("SpeechLevel", "NoiseLevel", "LPCskew")
# Each term holds its parameter between two of these quantiles.
QUANTILES = (0.005, 0.1, 0.3, 0.5, 0.7, 0.9, 0.995)
# Other classes' windows together count as this many of a class's own, which steadies a rare class.
OUTSIDERS_WEIGHT = 20
RIDGE = 2


def fit_codebook(clean: Sequence[RatedWindow], seed: int, jobs: int) -> Array:
    frames = np.concatenate(analyse_all(_core.line_spectra, clean, jobs))
    frames = np.random.default_rng(seed).permutation(frames[(np.diff(frames) > 0).all(axis=1)])
    clusters = KMeans(CODEBOOK_ENTRIES, init="random", max_iter=30, n_init=1, random_state=seed)
    return np.asarray(clusters.fit(frames[:CODEBOOK_FRAMES]).cluster_centers_)


def analyser(entries: Entries) -> _core.P563Analyser:
    return _core.P563Analyser(encode_model("p563", entries, None))


def fit_analyser(simulated: Sequence[RatedWindow], seed: int, jobs: int) -> Entries:
    """The entries that the 43 parameters need. BasicVoiceQuality is MOS stretched over 1 to 11."""
    clean = [r for r in simulated if r.clean] or simulated
    entries: Entries = {
        "p563.codebook": fit_codebook(clean, seed, jobs),
        "p563.voice_quality": np.zeros(4),
    }
    sample = simulated[:1000]
    analyses = analyse_all(analyser(entries).analyse, sample, jobs)
    spoken = [(a, r) for a, r in zip(analyses, sample, strict=True) if a.speech_s > 0]
    terms = [[*a.voice_quality_terms, 1] for a, _ in spoken]
    quality = [1 + 2.5 * (r.mos - 1) for _, r in spoken]
    return entries | {"p563.voice_quality": np.linalg.lstsq(terms, quality)[0]}


def _candidate_terms(parameters: Array) -> list[tuple[int, float, float]]:
    terms = []
    for index, name in enumerate(_core.P563_PARAMETERS):
        if name not in UNUSABLE:
            values = parameters[:, index]
            # Limits come from the distinct values too, so that rare events get a range.
            limits = np.unique([np.quantile(v, QUANTILES) for v in (values, np.unique(values))])
            terms += [(index, low, high) for low, high in itertools.combinations(limits, 2)]
    return terms


def _fit_map(
    name: str, parameters: Array, mos: Array, weights: Array, count: int, given: Array
) -> tuple[Entries, Array, Array]:
    """Adds the term that most lowers the weighted squared error, `count` times, each on a new
    parameter. `given` columns are in from the start. Returns the map's entries, the weights of the
    given columns, and the predictions."""
    terms = _candidate_terms(parameters)
    indices, low, high = (np.array(column) for column in zip(*terms, strict=True))
    root = np.sqrt(weights)[:, None]
    candidates = (np.clip(parameters[:, indices], low, high) - low).astype(np.float32)
    scale = candidates.std(axis=0) + 1e-12
    base = np.c_[np.ones(len(mos)), given]

    # What is left of the target and of each candidate once the chosen columns are projected out.
    left = (np.c_[mos, candidates / scale] * root).astype(np.float32)
    directions = np.linalg.qr(base * root)[0].astype(np.float32)
    left -= directions @ (directions.T @ left)
    chosen: list[int] = []
    for _ in range(min(count, len(set(indices)))):
        gains = (left[:, 0] @ left[:, 1:]) ** 2 / (np.einsum("ij,ij->j", left, left)[1:] + RIDGE)
        chosen.append(int(np.argmax(np.where(np.isin(indices, indices[chosen]), -1, gains))))
        direction = left[:, 1 + chosen[-1]] / (np.linalg.norm(left[:, 1 + chosen[-1]]) + 1e-9)
        left -= np.outer(direction, direction @ left)

    design = np.c_[base, candidates[:, chosen] / scale[chosen]]
    penalty = np.diag([1e-9] * base.shape[1] + [RIDGE] * len(chosen))
    solution = np.linalg.solve((design.T * weights) @ design + penalty, (design.T * weights) @ mos)
    entries: Entries = {
        f"{name}.offset": solution[0],
        f"{name}.parameters": indices[chosen],
        f"{name}.low": low[chosen],
        f"{name}.high": high[chosen],
        f"{name}.weights": solution[base.shape[1] :] / scale[chosen],
    }
    return entries, solution[1 : base.shape[1]], design @ solution


def fit_maps(analyses: Sequence[_core.P563Analysis], mos: Array) -> Entries:
    parameters = np.array([a.parameters for a in analyses], np.float32)
    classes = np.array([a.distortion_class for a in analyses])
    entries: Entries = {}
    class_scores = np.zeros(len(mos))
    for index, name in enumerate(_core.P563_CLASSES):
        members = classes == index
        weights = np.where(members, 1, min(1, OUTSIDERS_WEIGHT / max(1, np.sum(~members))))
        fitted, _, scores = _fit_map(name, parameters, mos, weights, CLASS_TERMS, parameters[:, :0])
        entries |= fitted
        class_scores[members] = scores[members]
    overall, (class_weight,), _ = _fit_map(
        "overall", parameters, mos, np.ones(len(mos)), OVERALL_TERMS, class_scores
    )
    return entries | overall | {"overall.class_weight": class_weight}


@dataclass
class P563Trainer(Trainer[_core.P563Analysis]):
    method = "p563"
    inherits = ("p563.",)

    def learn_base(self, simulated: Sequence[RatedWindow]) -> None:
        self._base = fit_analyser(simulated, self.seed, self.jobs)

    def analyse(self, recordings: Sequence[RatedWindow]) -> list[_core.P563Analysis | None]:
        analyses = analyse_all(analyser(self.base).analyse, recordings, self.jobs)
        return [a if a.speech_s > 0 else None for a in analyses]

    def fit(self, rows: Sequence[_core.P563Analysis], mos: Array) -> Entries:
        return fit_maps(rows, mos)
