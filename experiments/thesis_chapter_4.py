"""Reproduces table 4.1 and figures 4.5 and 4.6 of Hakami's thesis, on a simulated corpus and on
a listening test. The models fitted here are thrown away."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
from matplotlib.figure import Figure
from scipy import optimize
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from voxgauge.evaluation.mapping import fit_monotone_cubic
from voxgauge.evaluation.ratings import read_ratings
from voxgauge.training.augmented.predistortion import Target, fit_predistortion, predistort
from voxgauge.training.augmented.regressors import fit_linear, train_network
from voxgauge.training.augmented.trainer import AugmentedTrainer
from voxgauge.training.corpora import Corpora
from voxgauge.training.from_ratings import windows_of
from voxgauge.training.rated_window import RatedWindow
from voxgauge.training.trainer import Array

FOLDS, CLIPS, FEATURES = 7, 1328, 319
SETS = {"P.563": range(43), "ANIQUE+": range(43, FEATURES), "both": range(FEATURES)}
# Per-file and per-condition RMSE, then the same for Pearson's r.
THESIS = {
    ("minmax", "P.563"): (0.640, 0.548, 0.75, 0.87),
    ("minmax", "ANIQUE+"): (0.632, 0.529, 0.73, 0.87),
    ("minmax", "both"): (0.566, 0.469, 0.81, 0.91),
    ("uniform", "P.563"): (0.632, 0.538, 0.75, 0.87),
    ("uniform", "ANIQUE+"): (0.616, 0.510, 0.75, 0.89),
    ("uniform", "both"): (0.548, 0.458, 0.82, 0.92),
}

Regressor = Callable[[Array, Array, Array], Array]


def linear(x: Array, mos: Array, test: Array) -> Array:
    fitted = fit_linear(x, mos)
    return np.asarray(test @ fitted["regressor.weights"] + fitted["regressor.bias"])


def network(x: Array, mos: Array, test: Array) -> Array:
    centre = x.mean(axis=0)
    return np.asarray(
        train_network(x - centre, mos - mos.mean(), 5, 0).predict(test - centre) + mos.mean()
    )


@dataclass
class Data:
    name: str
    mos: Array
    conditions: Array
    folds: dict[Target, list[tuple[Array, Array, Array]]]
    """Training rows, test rows, and all features as standardised by the training rows alone."""

    @classmethod
    def of(
        cls,
        name: str,
        recordings: Sequence[RatedWindow],
        conditions: Sequence[str],
        groups: Sequence[str],
    ) -> "Data":
        analysed = AugmentedTrainer().analyse(recordings)
        kept = [i for i, row in enumerate(analysed) if row is not None]
        rows, mos = (
            np.array([analysed[i] for i in kept]),
            np.array([recordings[i].mos for i in kept]),
        )
        splits = list(GroupKFold(FOLDS).split(rows, groups=np.take(groups, kept)))
        targets: tuple[Target, ...] = ("minmax", "uniform")
        folds = {
            target: [
                (a, b, predistort(fit_predistortion(rows[a], range(FEATURES), target), rows))
                for a, b in splits
            ]
            for target in targets
        }
        return cls(name, mos, np.unique(np.take(conditions, kept), return_inverse=True)[1], folds)

    def cross_validate(
        self, regressor: Regressor, target: Target, features: Sequence[int] | Array
    ) -> Array:
        scores = np.empty(len(self.mos))
        for train, test, x in self.folds[target]:
            scores[test] = regressor(x[train][:, features], self.mos[train], x[test][:, features])
        return np.clip(scores, 1, 5)


def simulated(corpus: Path, labels: Path) -> Data:
    """Folds leave out speakers. A condition is a chain of kinds of step, at any settings."""
    examples = Corpora([corpus], labels, CLIPS).examples()
    rated = [(e.clip.entry, r) for e in examples if (r := e.recording(slice(0, e.frames)))]
    chains = [
        json.dumps([s.get("codec", s["step"]) for s in e["steps"] if s["step"] != "bandpass"])
        for e, _ in rated
    ]
    return Data.of(
        "simulated, model-labelled", [r for _, r in rated], chains, [e["speaker"] for e, _ in rated]
    )


def listening_test(table: Path) -> Data:
    ratings = read_ratings(table)
    conditions = [str(rating.condition) for rating in ratings]
    return Data.of(
        table.parent.name, [windows_of(r.file, r.mos)[0] for r in ratings], conditions, conditions
    )


def table_4_1(data: Data) -> Iterator[str]:
    """The thesis's figures are in brackets. As there, only the last column is mapped."""
    yield f"\n{data.name}: {len(data.mos)} files, {data.conditions.max() + 1} conditions"
    yield "| Scaling | Features | RMSE, files | RMSE, conditions | r, files | r, conditions |"
    yield "|---|---|---|---|---|---|"
    for target in data.folds:
        for name, features in SETS.items():
            scores = data.cross_validate(network, target, features)
            ours, theirs = (
                np.bincount(data.conditions, v) / np.bincount(data.conditions)
                for v in (scores, data.mos)
            )
            figures = (
                np.sqrt(np.mean((scores - data.mos) ** 2)),
                np.sqrt(np.mean((ours - theirs) ** 2)),
                np.corrcoef(scores, data.mos)[0, 1],
                np.corrcoef(fit_monotone_cubic(ours, theirs)(ours), theirs)[0, 1],
            )
            cells = (
                f"{a:.2f} ({b:.2f})" for a, b in zip(figures, THESIS[target, name], strict=True)
            )
            yield f"| {target} | {name} | {' | '.join(cells)} |"


def fit_laws(counts: Array, errors: Array) -> dict[str, tuple[Array, float]]:
    """Each law's fitted errors and its AIC: eq. 4.25 above a floor, and the line of eq. 4.34."""

    def redundant(n: Array, floor: float, scale: float, pole: float) -> Array:
        return np.asarray(floor + scale / (n - pole))

    limits = ([0, 0, -1e4], [np.inf, np.inf, counts.min() - 1])
    best = optimize.curve_fit(redundant, counts, errors, [errors.min(), 5, 0], bounds=limits)[0]
    fits = {
        "redundant": (redundant(counts, *best), 3),
        "insufficient": (np.polyval(np.polyfit(counts, errors, 1), counts), 2),
    }
    return {
        law: (fit, len(fit) * np.log(np.mean((fit - errors) ** 2)) + 2 * k)
        for law, (fit, k) in fits.items()
    }


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.argument("table", type=click.Path(exists=True, path_type=Path), metavar="RATINGS.csv")
@click.option("--labels", type=Path, default=Path("weights/labels.csv"))
@click.option(
    "--figure", "figure_path", type=Path, default=Path("docs/figures/thesis_4_5_and_4_6.png")
)
@click.option("--subsets", default=3, help="Random subsets for each count of features.")
def main(corpus: Path, table: Path, labels: Path, figure_path: Path, subsets: int) -> None:
    threadpool_limits(1)
    figure, rng = Figure((10, 7), layout="constrained"), np.random.default_rng(0)
    counts = np.repeat([10, 20, 30, 40, 60, 80, 120, 160, 230, 310], subsets)
    for data, row in zip(
        (simulated(corpus, labels), listening_test(table)), figure.subplots(2, 2), strict=True
    ):
        print(*table_4_1(data), sep="\n", flush=True)
        for regressor, axes in zip((linear, network), row, strict=True):
            scores = (
                data.cross_validate(regressor, "uniform", rng.permutation(FEATURES)[:n])
                for n in counts
            )
            errors = np.array([np.mean((s - data.mos) ** 2) for s in scores])
            axes.plot(counts, errors, ".")
            for law, (fit, aic) in fit_laws(counts, errors).items():
                axes.plot(counts, fit, label=f"{law} features, AIC {aic:.0f}")
                print(f"{regressor.__name__}, {law} features: AIC {aic:.1f}", flush=True)
            axes.set(
                title=f"{data.name}: {regressor.__name__}",
                xlabel="features",
                ylabel="mean squared error",
            )
            axes.legend()
    figure.savefig(figure_path, dpi=80)


if __name__ == "__main__":
    main()
