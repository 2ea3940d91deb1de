"""Plots of an evaluation and of a comparison. Importing this needs the `report` extra."""

from pathlib import Path

import numpy as np

from voxgauge.errors import UsageError, extra
from voxgauge.evaluation.comparison import Comparison
from voxgauge.evaluation.comparison_text import verdict
from voxgauge.evaluation.report import Sample
from voxgauge.evaluation.statistics import pearson
from voxgauge.tables.rows import printable
from voxgauge.tables.writing import replacing

with extra("report", "a plot"):
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
MAX_VECTOR_POINTS = 2000  # More are drawn as a picture, to keep an SVG or PDF file small.


def plot_format(path: Path) -> str:
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise UsageError(f"the plot's name must end in one of: {', '.join(PLOT_SUFFIXES)}")
    return path.suffix.lower()[1:]


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=plot_format(path), dpi=120)


def plot_comparison(c: Comparison, path: Path) -> None:
    """Both sides' distributions; each pair, if the files are paired; and the causes."""
    count = 1 + c.paired + bool(c.causes)
    figure = Figure((4.4 * max(count, 1.5), 4.4), layout="constrained")
    figure.suptitle(verdict(c))
    panels = iter(figure.subplots(1, count, squeeze=False)[0])
    axes = next(panels)
    edges = np.histogram_bin_edges(np.r_[c.a.scores, c.b.scores], 20)
    for letter, side, colour in ("A", c.a, "C0"), ("B", c.b, "C1"):
        label = f"{letter}: {printable(side.name)[-40:]}".replace("$", r"\$")
        axes.hist(side.scores, edges, color=colour, alpha=0.45, label=label)
        if side.mean is not None:
            axes.axvline(side.mean, color=colour)
    axes.set(xlabel="MOS, with each side's mean", ylabel="calls")
    axes.legend()
    if c.paired:
        axes, is_dense = next(panels), c.a.compared > MAX_VECTOR_POINTS
        axes.plot(c.a.scores, c.b.scores, "," if is_dense else ".", c="0.2", rasterized=is_dense)
        axes.axline((edges[0], edges[0]), slope=1, color="0.5", lw=0.8, ls=":", label="no change")
        axes.set(xlabel="MOS in A", ylabel="MOS in B")
        axes.legend(loc="upper left")
    if c.causes:
        axes, places = next(panels), np.arange(len(c.causes))
        axes.barh(places - 0.2, [cause.a for cause in c.causes], 0.4, label="A")
        axes.barh(places + 0.2, [cause.b for cause in c.causes], 0.4, label="B")
        axes.set_yticks(places, [cause.name for cause in c.causes])
        axes.invert_yaxis()
        axes.set(xlabel="MOS points lost, on average")
        axes.legend()
    _save(figure, path)


def plot_evaluation(sample: Sample, path: Path) -> None:
    """Ratings against scores, in a row for each predictor: files, and any conditions."""
    levels = 1 if sample.conditions(0) is None else 2
    figure = Figure((4.6 * levels, 4.4 * len(sample.names)), layout="constrained")
    for index, row in enumerate(figure.subplots(len(sample.names), levels, squeeze=False)):
        views = ("per file", sample.files(index)), ("per condition", sample.conditions(index))
        for axes, (level, points) in zip(row, views, strict=False):
            assert points
            axes.errorbar(
                points.scores, points.ratings, points.intervals, fmt="o", ms=3, ecolor="0.85"
            )
            axes.axline(
                (points.ratings.mean(),) * 2, slope=1, color="0.5", lw=0.8, ls=":", label="equal"
            )
            if (mapped := points.mapped()) is not None:
                for dataset in np.unique(points.datasets):
                    order = np.flatnonzero(points.datasets == dataset)
                    order = order[np.argsort(points.scores[order])]
                    label = "monotonic mapping" if dataset == 0 else None
                    axes.plot(points.scores[order], mapped[order], "C1", label=label)
            r = pearson(points.scores, points.ratings)
            title = f"{sample.names[index]}\n{level}" + (
                "" if r is None else f", unmapped r = {r:.3f}"
            )
            axes.set_title(title, parse_math=False)
            axes.set(xlabel="score, unmapped", ylabel="listeners' rating")
            axes.legend(loc="lower right")
    _save(figure, path)
