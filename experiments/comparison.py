"""Measures how often `compare` tells two systems apart: equal ones, and one that loses packets.

Each system sends 8 s of each talker through G.711 with 20 ms packets. Every pass has its own start
and level, as a recording from a real device would, so equal systems never give equal scores.
"""

from pathlib import Path

import click
import numpy as np

import voxgauge
from voxgauge.audio import find_audio, read_mono
from voxgauge.evaluation.comparison import compare_scores
from voxgauge.tables.scores import Scores, scores_of_rows
from voxgauge.training.simulator.chain import NARROW_HZ, Chain, Signal, amplitude
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.simulator.transmission import Transmission

CLIP_SAMPLES = 8 * NARROW_HZ
MAX_SHIFT_SAMPLES = NARROW_HZ // 10
TALKERS, PASSES, TRIALS = 20, 4, 1000
LOSS = 0.005


def _clips(folder: Path, count: int) -> list[Signal]:
    clips = []
    for file in find_audio(folder):
        speech = voxgauge.dsp.resample(*read_mono(file), NARROW_HZ)
        if len(speech) >= CLIP_SAMPLES + MAX_SHIFT_SAMPLES:
            level_dbov = voxgauge.dsp.speech_level(speech, NARROW_HZ).speech_level_dbov
            clips.append(speech * np.float32(amplitude(-(level_dbov or 0))))
        if len(clips) == count:
            break
    return clips


def _mos(clip: Signal, loss: float, sources: Sources, rng: np.random.Generator) -> float | None:
    speech = clip[rng.integers(MAX_SHIFT_SAMPLES) :][:CLIP_SAMPLES]
    chain, level_dbov = (
        Chain(speech, speech, rng, sources, rate_hz=NARROW_HZ),
        rng.uniform(-27, -25),
    )
    Transmission("alaw", 64, level_dbov, loss=loss, frames_per_packet=2).apply(chain)
    return voxgauge.score(chain.signal * np.float32(amplitude(level_dbov)), NARROW_HZ).mos


def _table(talkers: list[int], scores: list[float]) -> Scores:
    shared = {"status": "ok", "scale": "wideband", "model": "neural"}
    return scores_of_rows(
        {"file": n, "mos": m} | shared for n, m in zip(talkers, scores, strict=True)
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--pool", default=80, help="The talkers that each trial draws its 20 from.")
def main(data: Path, pool: int) -> None:
    rng, folder = np.random.default_rng(0), data / "clean" / "librispeech"
    clips, sources = _clips(folder, pool), Sources([data / "clean" / "vctk"], [])
    scores = {
        loss: np.array([[_mos(clip, loss, sources, rng) for _ in range(PASSES)] for clip in clips])
        for loss in (0, LOSS)
    }
    for loss_a, loss_b in (0, 0), (LOSS, LOSS), (0, LOSS):
        for is_paired in True, False:
            results = []
            for _ in range(TRIALS):
                talkers = rng.permutation(len(clips))[: 2 * TALKERS].reshape(2, -1)
                in_a, in_b = talkers[0], talkers[0 if is_paired else 1]
                passes = rng.permuted(np.tile(np.arange(PASSES), (TALKERS, 1)), axis=1).T
                a = _table(in_a.tolist(), scores[loss_a][in_a, passes[0]].tolist())
                b = _table(in_b.tolist(), scores[loss_b][in_b, passes[1]].tolist())
                results.append(compare_scores(a, b))
            click.echo(
                f"{loss_a:.1%} against {loss_b:.1%} loss, {'paired' if is_paired else 'unpaired'}: "
                f"difference {np.mean([r.difference or 0 for r in results]):+.3f}, "
                f"p < 0.05 in {np.mean([r.is_significant for r in results]):.1%} of {TRIALS} trials"
            )


if __name__ == "__main__":
    main()
