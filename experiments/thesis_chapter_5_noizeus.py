"""Reproduces figures 5.13 to 5.17 of Hakami's thesis on NOIZEUS, beside untrained generators."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from voxgauge.gan.divergence import Latents, log_likelihood, norm
from voxgauge.gan.rater import Encoder
from voxgauge.gan.recording_sets import latents_of
from voxgauge.model import resolve_model
from voxgauge.models.file import Entries
from voxgauge.training.gan.autograd import generator_in
from voxgauge.training.gan.export import export_inversion
from voxgauge.training.gan.networks import Generator

Array = NDArray[Any]
Conditions = dict[str, Latents]

NOISES, SNRS_DB = ("train", "airport", "street", "babble"), (0, 5, 10, 15)
# The thesis's five coarser conditions, from worst to best.
LEVELS = {f"{snr} dB": [f"{n}_{snr}dB" for n in NOISES] for snr in SNRS_DB} | {"clean": ["clean"]}
SUBSETS, DRAWS, CONTROLS = (30, 60, 120), 20, 5
THESIS_R = -0.9795


def controls(entries: Entries, keep_last_layer: bool) -> Iterator[Encoder]:
    """The model with random weights, and all else the same."""
    trained = generator_in(entries["inversion.onnx"])
    for seed in range(CONTROLS):
        torch.manual_seed(seed)
        generator = Generator(trained.widths, trained.activations)
        if keep_last_layer:
            generator.layers[-1].load_state_dict(trained.layers[-1].state_dict())
        yield Encoder(entries | {"inversion.onnx": export_inversion(generator)})


def norms(sets: Conditions, covariance: bool = False) -> Array:
    return np.array([norm(latents, covariance=covariance) for latents in sets.values()], float)


def likelihoods(sets: Conditions) -> Array:
    return np.array([log_likelihood(latents) for latents in sets.values()])


def by_level(sets: Conditions) -> Conditions:
    return {level: Latents.joined([sets[n] for n in names]) for level, names in LEVELS.items()}


def subsets(sets: Conditions, size: int, rng: np.random.Generator) -> Conditions:
    chosen = {n: np.sort(rng.choice(len(s.values), size, replace=False)) for n, s in sets.items()}
    return {n: Latents(s.values[chosen[n]], s.starts[chosen[n]]) for n, s in sets.items()}


def plain_norms(sets: Conditions) -> Array:
    """As the thesis takes them, with no allowance for the size of the set."""
    return np.array([np.linalg.norm(np.corrcoef(latents.values.T)) for latents in sets.values()])


def r(values: Array, pesq: Array) -> float:
    return float(np.corrcoef(values, pesq)[0, 1])


def summary(sets: Conditions, pesq: Array) -> str:
    values = dict(zip(sets, norms(sets), strict=True))
    falling = sum(
        bool(np.all(np.diff([*(values[f"{n}_{s}dB"] for s in SNRS_DB), values["clean"]]) < 0))
        for n in NOISES
    )
    return (
        f"r {r(norms(sets), pesq):+.3f}, falls with SNR for {falling} of {len(NOISES)} noises; "
        f"covariance r {r(norms(sets, True), pesq):+.3f}; "
        f"log-likelihood r {r(likelihoods(sets), pesq):+.3f}"
    )


def plot_subsets(axes: Axes, levels: Conditions, pesq: Array) -> None:
    rng = np.random.default_rng(0)
    for size in SUBSETS:
        draws = [subsets(levels, size, rng) for _ in range(DRAWS)]
        ours, plain = (np.mean([f(d) for d in draws], axis=0) for f in (norms, plain_norms))
        print(f"figure 5.15, {size} blocks: ours {ours.round(1)}, plain {plain.round(1)}")
        (line,) = axes.plot(pesq, ours, "o-", label=f"{size} blocks")
        axes.plot(pesq, plain, ":", color=line.get_color(), label=f"{size}, plain norm")
    axes.set(title="5.15. Thesis: falls at every size", xlabel="PESQ", ylabel="divergence")
    axes.legend()


def plot(trained: Conditions, control: Conditions, pesq: dict[str, float]) -> Figure:
    figure = Figure((13, 7.5), layout="constrained")
    (by_snr, by_pesq, by_size), (likelihood, *scatters) = figure.subplots(2, 3)
    level_pesq = np.array([np.mean([pesq[n] for n in names]) for names in LEVELS.values()])
    for name, sets, scatter in zip(
        ("trained", "untrained"), (trained, control), scatters, strict=True
    ):
        levels = by_level(sets)
        values, logs = norms(levels), likelihoods(levels)
        print(f"figures 5.13, 5.14, {name}: {values.round(1)}, r {r(values, level_pesq):+.3f}")
        print(f"figure 5.16, {name}: {logs.round(1)}, r {r(logs, level_pesq):+.3f}")
        by_snr.plot(list(LEVELS), values, "o-", label=name)
        by_pesq.plot(level_pesq, values, "o-", label=name)
        likelihood.plot(level_pesq, logs, "o-", label=name)
        for kind in (*NOISES, "clean"):
            part = {n: latents for n, latents in sets.items() if n.startswith(kind)}
            scatter.plot([pesq[n] for n in part], norms(part), "o-", label=kind)
        found = r(norms(sets), np.array(list(pesq.values())))
        scatter.set(title=f"5.17, {name}: r {found:+.3f}. Thesis: {THESIS_R}", xlabel="PESQ")
        scatter.set(ylabel="divergence")
    by_snr.set(title="5.13. Thesis: falls, about linearly", xlabel="SNR", ylabel="divergence")
    by_pesq.set(title="5.14. Thesis: falls", xlabel="PESQ", ylabel="divergence")
    likelihood.set(title="5.16. Thesis: no clear relation", xlabel="PESQ", ylabel="log-likelihood")
    plot_subsets(by_size, by_level(trained), level_pesq)
    scatters[1].sharey(scatters[0])
    scatters[0].autoscale()
    by_snr.legend()
    scatters[0].legend()
    return figure


@click.command(help=__doc__)
@click.argument("noizeus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", type=Path, help="A gan model file to use instead of the shipped one.")
@click.option("--figure", type=Path, default=Path("docs/figures/thesis_5_13_to_5_17.png"))
def main(noizeus: Path, model: Path | None, figure: Path) -> None:
    with (noizeus / "pesq_by_condition.csv").open(newline="") as file:
        pesq = {row["condition"]: float(row["pesq_raw"]) for row in csv.DictReader(file)}
    scores, entries = np.array(list(pesq.values())), resolve_model("gan", model).entries()

    def measure(name: str, encoder: Encoder) -> Conditions:
        sets = {condition: latents_of(noizeus / condition, None, encoder) for condition in pesq}
        print(f"{name}: {summary(sets, scores)}", flush=True)
        return sets

    print(f"the thesis: r {THESIS_R}")
    trained = measure("trained", Encoder(entries))
    untrained = [measure("untrained", encoder) for encoder in controls(entries, False)]
    for encoder in controls(entries, True):
        measure("only the last layer trained", encoder)
    best = min(untrained, key=lambda sets: r(norms(sets), scores))
    plot(trained, best, pesq).savefig(figure, dpi=75)


if __name__ == "__main__":
    main()
