"""Fits the `anique` method in the thesis's order: the frame model, then the mute module, then the
non-speech module, each with the earlier ones frozen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import optimize
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from voxgauge import _core
from voxgauge.models.file import Entries, encode_model
from voxgauge.training.networks.perceptron import Perceptron
from voxgauge.training.rated_window import RatedWindow, analyse_all
from voxgauge.training.simulator.chain import FRAMES_PER_S, NARROW_HZ, Signal
from voxgauge.training.trainer import Array, Trainer

FRAME_FEATURES, FRAME_UNITS, DETECTOR_UNITS = 69, 120, 32
EDGE_TOLERANCE_S = 0.012
# A detector fires when it is this sure, since most steep edges in speech are plosives.
DETECTOR_CONFIDENCE = 0.7


def _blank_model(detectors: Entries) -> _core.Model:
    """Enough of a model to run the detectors."""
    frames = Perceptron(torch.zeros(2, FRAME_FEATURES), 1).entries("frames")
    rest = {"mutes.impact": [0, 0, 1], "bursts.impact": [0, 0], "deviation": 0}
    return _core.Model(encode_model("anique", {**detectors, **frames, **rest}, None))


def fit_detectors(recordings: Sequence[RatedWindow], jobs: int) -> Entries:
    """Teaches two perceptrons which steep edges are those of the simulator's mutes."""

    def candidates(signal: Signal) -> list[tuple[Array, Array]]:
        analysis = _core.AniqueAnalysis(signal)
        return [(np.array(t.times_s), t.features) for t in (analysis.stops, analysis.starts)]

    found = analyse_all(candidates, recordings, jobs)
    entries: Entries = {}
    for side, (name, step) in enumerate([("mutes.stop", 1), ("mutes.start", -1)]):
        truth = []
        for recording, sides in zip(recordings, found, strict=True):
            assert recording.muted is not None
            edges_s = (
                np.flatnonzero(np.diff(recording.muted.astype(int)) == step) + 1
            ) / FRAMES_PER_S
            truth.append(
                (np.abs(sides[side][0][:, None] - edges_s) <= EDGE_TOLERANCE_S).any(axis=1)
            )
        features = torch.from_numpy(np.concatenate([sides[side][1] for sides in found]))
        entries |= _fit_detector(features, torch.from_numpy(np.concatenate(truth)).float()).entries(
            name
        )
    return entries


def _fit_detector(features: Tensor, truth: Tensor) -> Perceptron:
    network = Perceptron(features, DETECTOR_UNITS)

    def loss(rows: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(network(features[rows]), truth[rows])

    network.fit(loss, len(truth), steps=min(6000, 200 + len(truth) // 10), batch=256, decay=0.02)
    network.output.bias.data -= np.log(DETECTOR_CONFIDENCE / (1 - DETECTOR_CONFIDENCE))
    return network


@dataclass(frozen=True)
class Analysis:
    features: Tensor
    weights: Tensor
    mutes: Array
    """Shape (mutes, 2): the log2 of each one's length in milliseconds, and the seconds after it."""
    burst_power: float


def analyse(detectors: Entries, recordings: Sequence[RatedWindow], jobs: int) -> list[Analysis]:
    model = _blank_model(detectors)

    def one(signal: Signal) -> Analysis:
        analysis = _core.AniqueAnalysis(signal)
        start_s, end_s = np.reshape(_core.detect_mutes(model, signal), (-1, 2)).T
        mutes = np.c_[np.log2(1000 * (end_s - start_s)), len(signal) / NARROW_HZ - end_s]
        return Analysis(
            torch.from_numpy(analysis.features),
            torch.tensor(analysis.weights),
            mutes,
            analysis.burst_power,
        )

    return analyse_all(one, recordings, jobs)


def _frame_distortion(network: Perceptron, analyses: Sequence[Analysis]) -> Tensor:
    features = pad_sequence([a.features for a in analyses], batch_first=True)
    weights = pad_sequence([a.weights for a in analyses], batch_first=True)
    return torch.sum(network(features).sigmoid() * weights, dim=1)


def _fit_frames(analyses: Sequence[Analysis], distortion: Array) -> Perceptron:
    """On the recordings without mutes, so that the mute module is left something to explain."""
    plain = np.flatnonzero([len(a.mutes) == 0 for a in analyses])
    plain = plain if 2 * len(plain) >= len(analyses) else np.arange(len(analyses))
    network = Perceptron(torch.cat([analyses[i].features for i in plain[:500]]), FRAME_UNITS)

    def loss(rows: Tensor) -> Tensor:
        chosen = plain[rows.numpy()]
        predicted = _frame_distortion(network, [analyses[i] for i in chosen])
        return functional.mse_loss(predicted, torch.from_numpy(distortion[chosen]).float())

    network.fit(loss, len(plain), steps=min(12000, 300 + len(plain)), batch=32, decay=0.02)
    return network


def fit_modules(analyses: Sequence[Analysis], mos: Array) -> Entries:
    """Everything but the detectors."""
    distortion = np.clip((4.5 - mos) / 3.5, 0, 1)
    network = _fit_frames(analyses, distortion)
    with torch.no_grad():
        frames = np.array([_frame_distortion(network, [a]).item() for a in analyses])

    owners = np.repeat(np.arange(len(analyses)), [len(a.mutes) for a in analyses])
    log_lengths, ages_s = np.concatenate([a.mutes for a in analyses]).T
    powers = np.array([a.burst_power for a in analyses])

    def mutes(p: Array) -> Array:
        impacts = np.maximum(p[0] * log_lengths + p[1], 0) * np.exp(-ages_s / p[2])
        return np.bincount(owners, impacts, len(analyses))

    def bursts(q: Array) -> Array:
        return np.asarray((powers > 0) * np.maximum(q[0] * powers + q[1], 0))

    p = optimize.least_squares(
        lambda p: np.minimum(frames + mutes(p), 1) - distortion,
        [0.002, 0.002, 20],
        bounds=([0, -1, 2], [1, 1, 100]),
    ).x
    q = optimize.least_squares(
        lambda q: np.minimum(frames + mutes(p) + bursts(q), 1) - distortion,
        [1e-3, 0.01],
        bounds=([0, -1], [1, 1]),
    ).x
    return network.entries("frames") | {"mutes.impact": p, "bursts.impact": q}


@dataclass
class AniqueTrainer(Trainer[Analysis]):
    method = "anique"
    inherits = ("mutes.stop.", "mutes.start.")

    def learn_base(self, simulated: Sequence[RatedWindow]) -> None:
        torch.manual_seed(self.seed)
        self._base = fit_detectors(simulated, self.jobs)

    def analyse(self, recordings: Sequence[RatedWindow]) -> list[Analysis]:
        return analyse(self.base, recordings, self.jobs)

    def fit(self, rows: Sequence[Analysis], mos: Array) -> Entries:
        torch.manual_seed(self.seed)
        return fit_modules(rows, mos)
