"""`voxgauge train`"""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.audio import find_audio
from voxgauge.cli import options
from voxgauge.errors import Error, UsageError
from voxgauge.gan.rater import MAX_STEPS
from voxgauge.model import DEFAULT_METHOD, SHIPPED, Model
from voxgauge.model_file import encode_model
from voxgauge.ratings import GROUPINGS, Rating, read_ratings
from voxgauge.result import SCALES

if TYPE_CHECKING:
    from voxgauge.training.examples import Example
    from voxgauge.training.trainer import Trainer

CORPUS_OPTIONS = ("labels", "clips", "speech", "monitor")
RATINGS_OPTIONS = ("audio", "cross_validate", "folds", "scale")
GAN_SETTINGS = ("architecture", "steps", "inversion_steps", "seed")
MAP_OPTIONS = ("labels", "clips", "speech")
COUNT = click.IntRange(1)


def _agreement(model: bytes, tables: Sequence[tuple[Path, list[Rating]]]) -> list[str]:
    from voxgauge.evaluation.report import Sample, predict
    from voxgauge.evaluation.statistics import pearson

    parts = []
    for table, ratings in tables:
        try:
            files = Sample.of(ratings, [predict(ratings, Model(model))]).files(0)
            r = pearson(files.scores, files.ratings)
            parts.append(f"{table} r {'undefined' if r is None else format(r, '.3f')}")
        except Error as error:  # Not worth losing the training for.
            parts.append(str(error))
    return parts


def _examples(corpora: Sequence[Path], given: dict[str, Any]) -> list["Example"]:
    from voxgauge.training.from_corpus import labelled_examples

    labels = given.get("labels", corpora[0] / "labels.csv")
    return labelled_examples(
        corpora, labels, given["jobs"], given.get("clips"), given.get("speech", ())
    )


def _refuse_others(given: dict[str, Any], usable: set[str], training: str) -> None:
    """An option that would have no effect is an error."""
    if unusable := given.keys() - usable:
        raise UsageError(f"--{min(unusable).replace('_', '-')} does not apply to {training}")


def _on_corpora(
    corpora: Sequence[Path], trainer: "Trainer[Any]", model_id: str | None, given: dict[str, Any]
) -> bytes:
    from voxgauge.training.from_corpus import train_on_examples
    from voxgauge.training.neural.scratch import train_network

    tables = [(table, read_ratings(table)) for table in given.get("monitor", ())]
    examples = _examples(corpora, given)
    if trainer.method != "neural":
        model, error = train_on_examples(trainer, examples, model_id)
        click.echo(", ".join([f"label RMSE {error:.3f}", *_agreement(model, tables)]), err=True)
        return model
    epochs = given.get("epochs", 20)
    for epoch, (model, errors) in enumerate(
        train_network(examples, epochs, trainer.seed, model_id), 1
    ):
        parts = [f"held-out {s} RMSE {e:.3f}" for s, e in zip(SCALES, errors, strict=False)]
        click.echo(
            ", ".join([f"epoch {epoch}/{epochs}", *parts, *_agreement(model, tables)]), err=True
        )
    return model


def _on_ratings(
    table: Path, trainer: "Trainer[Any]", model_id: str | None, given: dict[str, Any]
) -> bytes:
    from voxgauge.evaluation.report import evaluate
    from voxgauge.evaluation.text import describe
    from voxgauge.training.from_ratings import train_on_ratings

    ratings = read_ratings(table, given.get("audio"))
    grouping = given.get("cross_validate", "file" if ratings[0].condition is None else "condition")
    model, sample = train_on_ratings(trainer, ratings, grouping, given.get("folds", 7), model_id)
    click.echo(describe(evaluate(sample)))
    return model


def _on_clean_speech(
    folders: Sequence[Path], checkpoint: Path, model_id: str | None, given: dict[str, Any]
) -> bytes:
    from voxgauge.training.examples import recordings_of
    from voxgauge.training.gan.trainer import train_gan

    usable = {*GAN_SETTINGS, "jobs", "checkpoint", "map_corpus"}
    _refuse_others(given, usable | set(MAP_OPTIONS), "gan")
    options.check_output(checkpoint, may_overwrite=True)
    labelled = None
    if "map_corpus" in given:
        labelled = recordings_of(_examples(given["map_corpus"], given), given["seed"])
    else:
        _refuse_others(given, usable, "gan without --map-corpus")
    if checkpoint.exists():
        click.echo(f"resuming from {checkpoint}", err=True)
    settings = {name: given[name] for name in GAN_SETTINGS if name in given}
    entries = train_gan(folders, labelled, checkpoint=checkpoint, **settings)
    return encode_model("gan", entries, model_id)


def _make_trainer(method: str, is_corpus: bool, given: dict[str, Any]) -> "Trainer[Any]":
    from voxgauge.training.from_ratings import windows_of
    from voxgauge.training.methods import TRAINERS

    fields = {field.name for field in dataclasses.fields(TRAINERS[method])}
    usable = (fields - {"scale"}) | set(CORPUS_OPTIONS if is_corpus else RATINGS_OPTIONS)
    _refuse_others(given, usable, f"{method} trained on {'a corpus' if is_corpus else 'ratings'}")
    if method != "neural" and given.get("scale", "narrowband") != "narrowband":
        raise UsageError(f"{method} hears only the telephone band, so its scale is narrowband")
    settings = {name: value for name, value in given.items() if name in fields}
    if "unrated" in settings:
        files = [file for folder in settings["unrated"] for file in find_audio(folder)]
        settings["unrated"] = [window for file in files for window in windows_of(file)]
    return TRAINERS[method](**settings)


@click.command()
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
@options.audio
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
@click.option("--epochs", type=COUNT, help="neural and hmm: passes over the data.")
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
    help="gan: resumed if it exists, and kept.  [default: OUTPUT.checkpoint, removed at the end]",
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

    On ratings, `neural` is fine-tuned, and every method's cross-validated figures are printed. On
    a corpus, the clips are labelled first and the model starts from nothing. `gan` takes neither:
    it learns from folders of clean speech.
    """
    options.check_output(output, overwrite)
    is_corpus = all(source.is_dir() for source in sources)
    if method == "gan" and not is_corpus:
        raise UsageError(
            "gan learns from folders of clean speech; with ratings, use `voxgauge calibrate`"
        )
    if len(sources) > 1 and not is_corpus:
        raise UsageError("give one table of ratings, or any number of corpora")
    given = {name: value for name, value in rest.items() if value not in (None, ())}
    passing_checkpoint = output.with_name(f"{output.name}.checkpoint")
    with options.extra("train"):
        import torch

        torch.set_num_threads(given["jobs"])
        if method == "gan":
            checkpoint = given.get("checkpoint", passing_checkpoint)
            model = _on_clean_speech(sources, checkpoint, model_id, given)
        elif is_corpus:
            model = _on_corpora(sources, _make_trainer(method, True, given), model_id, given)
        else:
            model = _on_ratings(sources[0], _make_trainer(method, False, given), model_id, given)
    output.write_bytes(model)
    if method == "gan" and "checkpoint" not in given:
        passing_checkpoint.unlink()
