"""`voxgauge train`"""

from pathlib import Path
from typing import Any

import click

from voxgauge.cli import options
from voxgauge.cli.ratings import column_options
from voxgauge.errors import UsageError
from voxgauge.evaluation.ratings import GROUPINGS
from voxgauge.gan.rater import MAX_STEPS
from voxgauge.model import DEFAULT_METHOD, SHIPPED
from voxgauge.result import SCALES

COUNT = click.IntRange(1)


@click.command(short_help="Train a model on ratings, a corpus or clean speech.")
@click.argument(
    "sources",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
    metavar="RATINGS.csv | CORPUS... | FOLDER...",
)
@click.option(
    "--method", type=click.Choice(list(SHIPPED), case_sensitive=False), default=DEFAULT_METHOD
)
@options.model_output
@options.overwrite
@options.model_id
@options.seed
@options.jobs
@click.option(
    "--device",
    help="Corpus and gan: where PyTorch works, such as cpu or cuda.  [default: a GPU, if any]",
)
@options.audio
@column_options
@click.option(
    "--cross-validate",
    type=click.Choice([*GROUPINGS, "file"]),
    help="Ratings: what each fold leaves out.  [default: condition, if there is one]",
)
@click.option("--folds", type=click.IntRange(2), help="Ratings: at most so many.  [default: 7]")
@click.option(
    "--scale",
    type=click.Choice(SCALES[:2]),
    help="Ratings: their scale.  [default: wideband for neural]",
)
@click.option(
    "--labels",
    type=options.FILE,
    help="Corpus: where the labellers' scores are kept.  [default: CORPUS/labels.csv]",
)
@click.option("--clips", type=COUNT, help="Corpus: use only the first so many.")
@click.option(
    "--speech", multiple=True, metavar="NAME", help="Corpus: use only the speech folders so named."
)
@click.option(
    "--monitor",
    type=options.FILE,
    multiple=True,
    metavar="RATINGS.csv",
    help="Corpus: show agreement with these ratings, which are never trained on.",
)
@click.option("--start-from", type=options.FILE, help="neural: a model to go on training.")
@click.option("--epochs", type=COUNT, help="neural and hmm: passes over the data.")
@click.option("--batch", type=COUNT, help="neural on a corpus: clips in a batch.  [default: 16]")
@click.option(
    "--reuse",
    type=COUNT,
    help="neural on a corpus: times that a batch is used, to keep a GPU busy.  [default: 1]",
)
@click.option(
    "--regressor",
    type=click.Choice(["linear", "network", "rvm", "xnv"]),
    help="augmented.  [default: network]",
)
@click.option(
    "--units",
    type=click.IntRange(1, 4096),
    help="augmented: the network's hidden units.  [default: 5]",
)
@click.option(
    "--penalty",
    type=click.FloatRange(0, 1e6),
    help="augmented: on the network's weights.  [default: 3]",
)
@click.option(
    "--predistortion",
    type=click.Choice(["uniform", "gaussian", "minmax"]),
    help="augmented.  [default: uniform]",
)
@click.option(
    "--unrated",
    type=options.FOLDER,
    multiple=True,
    help="augmented: more audio, for the pre-distortion and xnv.",
)
@click.option("--paper", is_flag=True, default=None, help="hmm: the method exactly as published.")
@click.option("--states", type=click.IntRange(1, 256), help="hmm.  [default: 16]")
@click.option(
    "--components", type=click.IntRange(1, 256), help="hmm.  [default: 4, or 16 with --paper]"
)
@click.option(
    "--covariance",
    type=click.Choice(["diagonal", "full"]),
    help="hmm.  [default: diagonal, or full with --paper]",
)
@click.option(
    "--architecture", type=click.Choice(["compact", "thesis"]), help="gan.  [default: compact]"
)
@click.option("--steps", type=COUNT, help="gan: batches to train on.  [default: 5000]")
@click.option(
    "--inversion-steps",
    type=click.IntRange(1, MAX_STEPS),
    help="gan: of Adam, for each block that is scored.  [default: 400]",
)
@click.option(
    "--checkpoint",
    type=options.FILE,
    help="gan, and neural on a corpus: resumed if it exists, and kept.  "
    "[default: OUTPUT.checkpoint, removed at the end]",
)
@click.option(
    "--map-corpus",
    type=options.FOLDER,
    multiple=True,
    help="gan: a corpus on whose labels to fit the map to MOS.",
)
def train(
    sources: tuple[Path, ...],
    method: str,
    output: Path,
    overwrite: bool,
    model_id: str | None,
    **rest: Any,
) -> None:
    """Train a model on your own ratings, or on a corpus that `voxgauge simulate` made.

    On ratings, `neural` is fine-tuned, and every method's cross-validated figures are printed
    beside those of the shipped model. On a corpus, the clips are labelled first and the model
    starts from nothing. `gan` takes neither: it learns from folders of clean speech.
    """
    options.check_output(output, overwrite, reads=sources)
    is_corpus = all(source.is_dir() for source in sources)
    if method == "gan" and not is_corpus:
        raise UsageError(
            "gan learns from folders of clean speech; with ratings, use `voxgauge calibrate`"
        )
    if len(sources) > 1 and not is_corpus:
        raise UsageError("give one table of ratings, or any number of corpora")
    given = {name: value for name, value in rest.items() if value not in (None, ())}
    with options.extra("train"):
        from voxgauge.cli import training_runs

        run = training_runs.Run(sources, method, output, model_id, given)
        if method == "gan":
            training_runs.on_clean_speech(run)
        elif not is_corpus:
            training_runs.on_ratings(run)
        elif method == "neural":
            training_runs.neural_on_corpora(run)
        else:
            training_runs.on_corpora(run)
