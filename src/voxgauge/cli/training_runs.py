"""What `voxgauge train` does with each kind of source. `given` holds the options that were set."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from voxgauge.audio import find_audio
from voxgauge.cli import options
from voxgauge.errors import Error, UsageError
from voxgauge.evaluation.ratings import Rating, read_ratings
from voxgauge.model import Model, resolve_model
from voxgauge.models.file import encode_model
from voxgauge.result import SCALES

if TYPE_CHECKING:
    from voxgauge.training.labels.examples import Example
    from voxgauge.training.trainer import Trainer

CORPUS_OPTIONS = ("labels", "clips", "speech", "monitor")
RATINGS_OPTIONS = ("audio", "cross_validate", "folds", "scale")
GAN_SETTINGS = ("architecture", "steps", "inversion_steps", "seed")
MAP_OPTIONS = ("labels", "clips", "speech")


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


def on_corpora(
    corpora: Sequence[Path], trainer: "Trainer[Any]", model_id: str | None, given: dict[str, Any]
) -> bytes:
    from voxgauge.training.from_corpus import train_on_examples
    from voxgauge.training.neural.from_corpus import train_network

    tables = [(table, read_ratings(table)) for table in given.get("monitor", ())]
    start = (
        resolve_model("neural", given["start_from"]).entries() if "start_from" in given else None
    )
    examples = _examples(corpora, given)
    if trainer.method != "neural":
        model, error = train_on_examples(trainer, examples, model_id)
        click.echo(", ".join([f"label RMSE {error:.3f}", *_agreement(model, tables)]), err=True)
        return model
    epochs = given.get("epochs", 20)
    for epoch, (model, errors) in enumerate(
        train_network(examples, epochs, trainer.seed, model_id, start), 1
    ):
        parts = [f"held-out {s} RMSE {e:.3f}" for s, e in zip(SCALES, errors, strict=False)]
        click.echo(
            ", ".join([f"epoch {epoch}/{epochs}", *parts, *_agreement(model, tables)]), err=True
        )
    return model


def on_ratings(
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


def on_clean_speech(
    folders: Sequence[Path], checkpoint: Path, model_id: str | None, given: dict[str, Any]
) -> bytes:
    from voxgauge.training.gan.trainer import train_gan
    from voxgauge.training.labels.examples import recordings_of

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


def make_trainer(method: str, is_corpus: bool, given: dict[str, Any]) -> "Trainer[Any]":
    from voxgauge.training.from_ratings import windows_of
    from voxgauge.training.methods import TRAINERS

    fields = {field.name for field in dataclasses.fields(TRAINERS[method])}
    usable = (fields - {"scale"}) | set(CORPUS_OPTIONS if is_corpus else RATINGS_OPTIONS)
    usable |= {"start_from"} if is_corpus and method == "neural" else set()
    _refuse_others(given, usable, f"{method} trained on {'a corpus' if is_corpus else 'ratings'}")
    if method != "neural" and given.get("scale", "narrowband") != "narrowband":
        raise UsageError(f"{method} hears only the telephone band, so its scale is narrowband")
    settings = {name: value for name, value in given.items() if name in fields}
    if "unrated" in settings:
        files = [file for folder in settings["unrated"] for file in find_audio(folder)]
        settings["unrated"] = [window for file in files for window in windows_of(file)]
    return TRAINERS[method](**settings)
