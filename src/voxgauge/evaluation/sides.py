"""`compare`, which takes its two sides from tables, from audio, or from results in memory."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from voxgauge.batch.inputs import expand
from voxgauge.batch.many import score_many
from voxgauge.batch.outcome import Outcome
from voxgauge.errors import UsageError
from voxgauge.evaluation.comparison import Comparison, check_models, compare_scores
from voxgauge.scoring import Options
from voxgauge.tables.rows import CAUSE_COLUMNS, as_text
from voxgauge.tables.scores import Scores, holds_scores, open_scores, read_scores, scores_of

Calls = str | os.PathLike[str] | Iterable[Outcome]


def _finished(side: Calls) -> Scores | None:
    """None for audio, which is still to be scored."""
    if not isinstance(side, str | os.PathLike):
        outcomes = list(side)
        if not outcomes or not all(isinstance(outcome, Outcome) for outcome in outcomes):
            raise UsageError(
                "a side must be a folder, a table, or the results of score_many, not yet used up"
            )
        return scores_of(outcomes)
    return (
        read_scores(open_scores(Path(side), CAUSE_COLUMNS.values()))
        if holds_scores(Path(side))
        else None
    )


def compare_sides(
    a: Calls,
    b: Calls,
    any_model: bool,
    scoring: dict[str, Any],
    score: Callable[[str], Iterable[Outcome]],
) -> Comparison:
    """`score` gives the results for a side that is audio, by the options in `scoring`."""
    ready = [_finished(a), _finished(b)]
    names = [os.fspath(s) if isinstance(s, str | os.PathLike) else "results" for s in (a, b)]
    models = [model for scores in ready if scores for model in scores.models]
    if not all(ready):  # Whatever would stop the comparison should do so before the long part.
        options = Options.of(**{name: scoring[name] for name in scoring.keys() - {"pair"}})
        check_models([*models, (options.model.id, options.scale)], any_model)
        for name, scores in zip(names, ready, strict=True):
            if not scores and next(expand([name])) == name and not os.path.isfile(name):
                is_folder = os.path.isdir(name)
                raise UsageError(
                    f"{name}: {'it holds no audio' if is_folder else 'no such file or folder'}"
                )
    elif given := [name for name, value in scoring.items() if value]:
        raise UsageError(
            f"the option {given[0]!r} is for audio, but both sides are finished scores"
        )
    rows_a, rows_b = (
        scores or scores_of(score(name)) for name, scores in zip(names, ready, strict=True)
    )
    return compare_scores(rows_a, rows_b, (as_text(names[0]), as_text(names[1])), any_model)


def compare(
    a: Calls, b: Calls, *, any_model: bool = False, jobs: int | None = None, **scoring: Any
) -> Comparison:
    """Tells whether the calls of `b` sound better or worse than those of `a`. It needs no ratings.

    Args:
        a, b: Each is a folder or a pattern of audio files, a table that `voxgauge score` wrote,
            or the results of `score_many`. Where their names match, the test is paired.
        any_model: Whether to compare scores that different models gave.
        jobs: How many cores score the audio. The default is all.
        scoring: Options of `score_many` for the audio, such as `method` and `scale`.

    Returns:
        The `difference`, which is B's mean less A's, with its `interval` and `p_value`; each side's
        mean; the causes and files that changed; and the calls that were `left_out`.

    Raises:
        TableError: A table cannot be read.
        UsageError: A side is empty, or the two are from different models or on different scales.
    """
    return compare_sides(
        a, b, any_model, scoring, lambda path: score_many(path, jobs=jobs, **scoring)
    )
