"""How far `neural`'s score moves with what should not move it, and with what should.

python experiments/steadiness.py DATA [MODEL]
"""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import signal as sp

import voxgauge
from voxgauge.audio import read_mono
from voxgauge.evaluation.ratings import read_ratings

Signal = NDArray[Any]
Clip = tuple[Signal, int]

SHIFTS_MS = (0, 3, 7, 12, 18, 25, 33)
WHISTLES_HZ = (
    300,
    500,
    1000,
    2000,
    3000,
    3600,
    4000,
    4400,
    5500,
    7000,
    7600,
    8000,
    8400,
    10000,
    12000,
)
TOPS_HZ = (16000, 8000, 4000, 2000, 1000)


def level_of(clip: Clip) -> float:
    return float(10 ** ((voxgauge.dsp.speech_level(*clip).speech_level_dbov or 0) / 20))


def with_noise(clip: Clip, snr_db: float) -> Clip:
    noise = np.random.default_rng(0).standard_normal(len(clip[0]))
    return clip[0] + noise * level_of(clip) * 10 ** (-snr_db / 20), clip[1]


def with_whistle(clip: Clip, hz: float) -> Clip:
    """10 dB under the speech."""
    wave = np.sin(2 * np.pi * hz / clip[1] * np.arange(len(clip[0])))
    return clip[0] + wave * level_of(clip) * np.sqrt(0.2), clip[1]


def chopped(clip: Clip) -> Clip:
    """20 ms of silence, four times a second."""
    signal, rate = clip
    return signal * (np.arange(len(signal)) % (rate // 4) >= rate // 50), rate


def low_passed(clip: Clip, hz: float) -> Clip:
    return sp.sosfilt(sp.butter(12, hz, fs=clip[1], output="sos"), clip[0]), clip[1]


def summary(name: str, moves: Iterable[float]) -> None:
    median, high, most = np.percentile(np.abs(list(moves)), [50, 95, 100])
    print(f"{name}: median {median:.3f}, 95th percentile {high:.3f}, most {most:.3f}")


class Trial:
    def __init__(self, model: voxgauge.Model) -> None:
        self.model = model

    def mos(self, signal: Signal, rate: int, scale: Any = None) -> float:
        return voxgauge.score(signal, rate, model=self.model, scale=scale).mos or np.nan

    def mean(self, clips: Iterable[Clip], scale: Any = None) -> float:
        return float(np.mean([self.mos(*clip, scale) for clip in clips]))

    def invariances(self, rated: list[Clip], clean: list[Clip]) -> None:
        mos = self.mos
        summary(
            "Range over shifts",
            (np.ptp([mos(x[ms * r // 1000 :], r) for ms in SHIFTS_MS]) for x, r in rated),
        )
        for where, pad in ("before", (3.013, 0)), ("after", (0, 5)), ("around", (0.25, 0.25)):
            summary(
                f"Digital silence {where}",
                (mos(np.pad(x, [int(s * r) for s in pad]), r) - mos(x, r) for x, r in rated[::3]),
            )
        narrow = [voxgauge.dsp.resample(x, r, 8000) for x, r in rated[::3]]
        summary(
            "8 kHz against its twin at 16",
            (mos(sp.resample_poly(x, 2, 1), 16000) - mos(x, 8000) for x in narrow),
        )
        halves = [(x, with_noise((x, r), 10)[0], r) for x, r in clean]
        summary(
            "Good and bad halves swapped",
            (mos(np.r_[a, b], r) - mos(np.r_[b, a], r) for a, b, r in halves),
        )
        summary(
            "10 ms more, at each second from 3 to 16",
            (
                mos(np.r_[a, b][: s * r], r) - mos(np.r_[a, b][: s * r - r // 100], r)
                for a, b, r in halves
                for s in range(3, 17)
            ),
        )

    def responses(self, clean: list[Clip]) -> None:
        plain = np.array([self.mos(*clip) for clip in clean])
        for hz in WHISTLES_HZ:
            costs = plain - [self.mos(*with_whistle(clip, hz)) for clip in clean]
            print(f"A whistle at {hz} Hz costs {costs.mean():.2f}, and at least {costs.min():.2f}")
        cut = list(map(chopped, clean))
        noisy = self.mean(with_noise(clip, 35) for clip in cut)
        print(f"Chopped: {self.mean(cut):.2f}; with noise at 35 dB: {noisy:.2f}")
        for hz in TOPS_HZ:
            clips = [low_passed(clip, hz) for clip in clean]
            causes = [voxgauge.score(*clip, model=self.model).causes for clip in clips]
            named = np.mean([bool(own) and own[0].name == "bandwidth" for own in causes])
            scores = ", ".join(f"{s} {self.mean(clips, s):.2f}" for s in self.model.scales)
            print(f"Up to {hz} Hz: {scores}; called bandwidth in {named:.0%}")


def main(data: Path, model: voxgauge.Model) -> None:
    rated: list[Clip] = [read_mono(f) for f in sorted((data / "rated").glob("*/audio/*.flac"))]
    # The cleanest of a full-band test's clips, by talkers that no model was trained on.
    ratings = read_ratings(data / "rated/tu_berlin/ratings.csv")
    clean: list[Clip] = [
        read_mono(rating.file) for rating in sorted(ratings, key=lambda r: r.mos)[-8:]
    ]
    trial = Trial(model)
    trial.invariances(rated, clean)
    trial.responses(clean)


if __name__ == "__main__":
    main(
        Path(sys.argv[1]), voxgauge.Model(sys.argv[2]) if sys.argv[2:] else voxgauge.Model.shipped()
    )
