"""`voxgauge train`"""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from voxgauge.cli import options
from voxgauge.errors import Error, UsageError
from voxgauge.model import Model
from voxgauge.result import SCALES


@click.command()
@click.argument("corpus", type=options.FOLDER)
@click.option("--method", type=click.Choice(["neural"]), default="neural", expose_value=False)
@click.option("-o", "--output", type=options.FILE, required=True, help="The model file to write.")
@options.overwrite
@click.option(
    "--labels",
    type=options.FILE,
    help="Where the labellers' scores are kept between runs.  [default: CORPUS/labels.csv]",
)
@click.option("--epochs", type=click.IntRange(1), default=20, help="Passes over the corpus.")
@click.option("--clips", type=click.IntRange(1), help="Use only the first so many, for a trial.")
@click.option(
    "--monitor",
    type=options.FILE,
    multiple=True,
    metavar="RATINGS.csv",
    help="Show agreement with these ratings after each epoch. They are never trained on.",
)
@click.option("--id", "model_id", help="The model's id.  [default: made from its weights]")
@options.seed
@options.jobs
def train(
    corpus: Path,
    output: Path,
    overwrite: bool,
    labels: Path | None,
    epochs: int,
    clips: int | None,
    monitor: tuple[Path, ...],
    model_id: str | None,
    seed: int,
    jobs: int,
) -> None:
    """Label a corpus that `voxgauge simulate` made, and train a model on it."""
    options.check_output(output, overwrite)
    if model_id is not None and not re.fullmatch(r"\w[\w.-]*", model_id, re.ASCII):
        raise UsageError(
            f"the id is {model_id!r}; use letters and digits, with '.', '-' or '_' inside"
        )
    with options.extra("train"):
        from voxgauge.evaluation import evaluate
        from voxgauge.ratings import read_ratings
        from voxgauge.training.train import train_neural
    tables = {path: read_ratings(path) for path in monitor}

    def report(epoch: int, label_errors: Sequence[float], model: bytes) -> None:
        parts = [f"held-out {s} RMSE {e:.3f}" for s, e in zip(SCALES, label_errors, strict=False)]
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(model)
            loaded = Model(file.name)
        for path, ratings in tables.items():
            try:
                pearson = evaluate(ratings, loaded).per_file.pearson
                parts.append(f"{path} r {'undefined' if pearson is None else round(pearson, 3)}")
            except Error as error:  # Not worth losing the training for.
                parts.append(str(error))
        click.echo(", ".join([f"epoch {epoch}/{epochs}", *parts]), err=True)

    model = train_neural(
        corpus,
        labels=labels or corpus / "labels.csv",
        epochs=epochs,
        seed=seed,
        jobs=jobs,
        clips=clips,
        model_id=model_id,
        report=report,
    )
    output.write_bytes(model)
