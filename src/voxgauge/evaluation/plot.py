"""Scatter plots of ratings against unmapped scores."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from voxgauge.evaluation.report import Sample
from voxgauge.evaluation.statistics import pearson


def plot(sample: Sample, path: Path) -> None:
    """A row for each predictor: files, and conditions if there are any."""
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
    figure.savefig(path, dpi=120)
