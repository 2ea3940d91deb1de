"""Reproduces Chen and Parsa's figure 3 and their test, on simulated calls with model-made labels:
128 clips of MNRU and codec conditions, a quarter of them, by other speakers, kept for testing."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import torch
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

import voxgauge
from voxgauge.models.file import encode_model
from voxgauge.training.hmm.trainer import HmmTrainer
from voxgauge.training.labels.examples import Example
from voxgauge.training.labels.labelling import label_clips
from voxgauge.training.rated_window import RatedWindow
from voxgauge.training.simulator.clip import CLIP_FRAMES, degrade
from voxgauge.training.simulator.corpus import Clip
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.simulator.terminal import Mnru, Telephone
from voxgauge.training.simulator.transmission import Transmission

CODECS = [
    ("alaw", 64),
    ("g726", 32),
    ("g726", 24),
    ("g726", 16),
    ("gsm", 13),
    ("g729", 8),
    ("g723_1", 6.3),
    ("amr_nb", 12.2),
    ("amr_nb", 4.75),
    ("speex", 3.95),
    ("codec2", 3.2),
]
CONDITIONS = [*map(Mnru, range(5, 26, 5)), *itertools.starmap(Transmission, CODECS)]
SPEAKERS, TEST_SPEAKERS = 8, 2
STATES, COMPONENTS = (2, 4, 8, 16, 32, 64), (1, 2, 4, 8, 16)


def make_recordings(speech: Path, folder: Path) -> tuple[list[RatedWindow], list[RatedWindow]]:
    sources, clips = Sources([speech]), []
    for number, (speaker, condition) in enumerate(
        itertools.product(sources.speakers[:SPEAKERS], CONDITIONS)
    ):
        steps = [Telephone(irs=True), condition]
        entry = {
            "number": number,
            "family": "coded",
            "speaker": speaker.name,
            "split": "validation" if number < TEST_SPEAKERS * len(CONDITIONS) else "train",
            "rate_hz": 8000,
            "steps": [step.describe() for step in steps],
        }
        clips.append(Clip(folder, entry))
        clips[-1].write(
            degrade(speaker, CLIP_FRAMES, steps, sources, np.random.default_rng(number))
        )
    examples = [Example(*found) for found in label_clips(clips, folder / "labels.csv", 1, "cpu")]
    rated = [(e.held_out, r) for e in examples if (r := e.recording(slice(0, CLIP_FRAMES)))]
    return [r for held_out, r in rated if not held_out], [r for held_out, r in rated if held_out]


def fitted(trainer: HmmTrainer, recordings: Sequence[RatedWindow]) -> voxgauge.Model:
    entries = trainer.train(trainer.analyse(recordings), [r.mos for r in recordings])
    return voxgauge.Model(encode_model("hmm", entries | {"deviation": 0}, None))


def figures(model: voxgauge.Model, recordings: Sequence[RatedWindow]) -> tuple[float, float]:
    """The correlation, and the standard error of the estimate that follows from it."""
    pairs = [(voxgauge.score(r.samples, r.rate_hz, model=model).mos, r.mos) for r in recordings]
    scores, labels = np.array([pair for pair in pairs if pair[0] is not None]).T
    r = float(np.corrcoef(scores, labels)[0, 1])
    return r, float(labels.std() * np.sqrt(1 - r * r))


@click.command(help=__doc__)
@click.argument("speech", type=click.Path(exists=True, path_type=Path))
@click.option("--work", type=Path, default=Path("work/bm_nisqe"), help="Where the clips are kept.")
@click.option("--figure", "figure_path", type=Path, default=Path("docs/figures/bm_nisqe_3.png"))
def main(speech: Path, work: Path, figure_path: Path) -> None:
    threadpool_limits(1)
    torch.set_num_threads(1)
    work.mkdir(parents=True, exist_ok=True)
    training, test = make_recordings(speech, work)
    trainers = {"as published": HmmTrainer(paper=True), "with our changes": HmmTrainer()}
    for name, trainer in trainers.items():
        model = fitted(trainer, training)
        for side, recordings in ("training", training), ("test", test):
            print(
                "{}, {}: r {:.3f}, standard error {:.3f}".format(
                    name, side, *figures(model, recordings)
                ),
                flush=True,
            )

    figure = Figure((10, 7), layout="constrained")
    panels = figure.subplots(2, 2, sharex=True, sharey="col")
    for components in COMPONENTS:
        models = [
            fitted(HmmTrainer(paper=True, states=n, components=components), training)
            for n in STATES
        ]
        for row, side, recordings in zip(
            panels, ("training", "test"), (training, test), strict=True
        ):
            values = np.array([figures(model, recordings) for model in models]).T
            for axes, line, label in zip(
                row, values, ("correlation", "standard error"), strict=True
            ):
                axes.semilogx(STATES, line, "o-", base=2, label=f"{components} components")
                axes.set(title=f"as published, {side} data", xlabel="states", ylabel=label)
    panels[0, 0].legend()
    figure.savefig(figure_path, dpi=80)


if __name__ == "__main__":
    main()
