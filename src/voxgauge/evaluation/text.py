"""A report, for a terminal."""

from collections.abc import Iterator
from dataclasses import astuple

from voxgauge.evaluation.report import Difference, Evaluation, Report
from voxgauge.evaluation.statistics import Agreement, Interval
from voxgauge.report.terminal import aligned
from voxgauge.tables.rows import printable


def _figure(value: float | None, interval: Interval | None = None) -> str:
    if value is None:
        return "-"
    return f"{value:.3f} ({interval[0]:.2f} to {interval[1]:.2f})" if interval else f"{value:.3f}"


def _column(a: Agreement) -> list[str]:
    return [
        str(a.count),
        _figure(a.pearson, a.pearson_interval),
        _figure(a.spearman),
        _figure(a.rmse, a.rmse_interval),
        _figure(a.rmse_star),
        _figure(a.outlier_ratio, a.outlier_interval),
        *(f"{share:.1%}" for share in a.error_shares.values()),
    ]


def _evaluation(e: Evaluation) -> Iterator[str]:
    labels = ["", "", "count", "Pearson", "Spearman", "RMSE", "RMSE*", "outlier ratio"]
    columns = [labels + [f"errors < {limit}" for limit in e.per_file.unmapped.error_shares]]
    for level, figures in ("per file", e.per_file), ("per condition", e.per_condition):
        for kind in "unmapped", "mapped":
            if figures and (a := getattr(figures, kind)):
                columns.append([level, kind, *_column(a)])
    yield e.name
    yield from aligned(list(zip(*columns, strict=True)))
    yield ""


def _difference(d: Difference) -> Iterator[str]:
    yield f"{d.first} against {d.second}"
    for level, tests in ("per file", d.per_file), ("per condition", d.per_condition):
        if tests:
            names = ("Pearson", "RMSE", "RMSE*", "outlier ratio")
            values = ", ".join(
                f"{n} {_figure(p)}" for n, p in zip(names, astuple(tests), strict=True)
            )
            yield f"  p-values {level}, mapped: {values}"
    if d.unmapped_pearson_gain:
        low, high = d.unmapped_pearson_gain
        yield f"  unmapped Pearson gain per file, by paired bootstrap: {low:+.3f} to {high:+.3f}"
    yield ""


def describe(report: Report) -> str:
    lines = [line for evaluation in report.evaluations for line in _evaluation(evaluation)]
    lines += [line for difference in report.differences for line in _difference(difference)]
    lines += [f"left out ({reason}): {file}" for file, reason in report.left_out.items()]
    lines.append("Intervals are 95 %. Mapped: by a monotonic cubic fitted to these points.")
    return "\n".join(map(printable, lines))
