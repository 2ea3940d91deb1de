"""Turns the options of `voxgauge train` into the settings of one kind of training, and runs it."""

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from voxgauge.audio import find_audio
from voxgauge.cli import options
from voxgauge.cli.ratings import COLUMN_OPTIONS, load_ratings
from voxgauge.errors import UsageError
from voxgauge.evaluation.ratings import Rating
from voxgauge.evaluation.report import evaluate
from voxgauge.evaluation.text import describe
from voxgauge.model import resolve_model
from voxgauge.tables.rows import printable
from voxgauge.tables.writing import Input, check_not_read, save
from voxgauge.training.corpora import Corpora
from voxgauge.training.devices import choose_device, cores
from voxgauge.training.from_corpus import train_on_corpora
from voxgauge.training.from_ratings import train_on_ratings, windows_of
from voxgauge.training.gan.trainer import GanSettings, train_gan
from voxgauge.training.methods import TRAINERS
from voxgauge.training.monitor import describe_agreement
from voxgauge.training.neural.fitting import NetworkSettings, train_network
from voxgauge.training.trainer import Trainer


@dataclass
class Run:
    """One use of the command. Each part of the training takes its own options from `given`."""

    sources: Sequence[Path]
    method: str
    output: Path
    model_id: str | None
    given: dict[str, Any]
    """The options that were set, and that nothing has taken yet."""
    _passing_checkpoint: Path | None = None

    def take(self, *names: str) -> dict[str, Any]:
        return {name: self.given.pop(name) for name in names if name in self.given}

    def take_fields(self, settings: type) -> dict[str, Any]:
        return self.take(*(field.name for field in dataclasses.fields(settings)))

    def take_checkpoint(self) -> Path:
        """The one that was asked for, or else one that lasts until the model is saved."""
        if not (checkpoint := self.given.pop("checkpoint", None)):
            checkpoint = self.output.with_name(f"{self.output.name}.checkpoint")
            self._passing_checkpoint = checkpoint
        options.check_output(checkpoint, may_overwrite=True)
        self.also_writes(checkpoint, "--checkpoint")
        if checkpoint.exists():
            _tell(f"resuming from {checkpoint}")
        return Path(checkpoint)

    def refuse_the_rest(self, training: str) -> None:
        """An option that would have no effect is an error."""
        if self.given:
            raise UsageError(f"--{min(self.given).replace('_', '-')} does not apply to {training}")

    def reads(self, inputs: Iterable[Input]) -> None:
        """Raises if the model would replace one of these files."""
        check_not_read(self.output, inputs)

    def also_writes(self, path: Path, flag: str) -> None:
        if path.resolve() == self.output.resolve():
            raise UsageError(f"{self.output} cannot be both the model and the {flag}")

    def save(self, model: bytes) -> None:
        save(self.output, model)
        if self._passing_checkpoint:
            self._passing_checkpoint.unlink(missing_ok=True)


def _tell(*phrases: str) -> None:
    click.echo(printable(", ".join(phrases)), err=True)


def _ratings(run: Run, table: Path, settings: dict[str, Any]) -> list[Rating]:
    run.reads([table])
    ratings = load_ratings(table, **settings)
    run.reads(rating.file for rating in ratings)
    return ratings


def _corpora(run: Run, folders: Sequence[Path]) -> Corpora:
    corpora = Corpora(folders, **run.take("labels", "clips", "speech"))
    run.also_writes(corpora.labels_path, "--labels")
    run.reads(corpora.files())
    return corpora


def _monitored(run: Run) -> dict[str, list[Rating]]:
    tables = run.given.pop("monitor", ())
    columns = run.take(*COLUMN_OPTIONS) if tables else {}
    return {str(table): _ratings(run, table, columns) for table in tables}


def _trainer(run: Run, training: str) -> Trainer[Any]:
    """Takes the last of the options."""
    settings = run.take_fields(TRAINERS[run.method])
    run.refuse_the_rest(f"{run.method} trained on {training}")
    run.reads([settings.get("start_from")])
    if "unrated" in settings:
        files = [file for folder in settings["unrated"] for file in find_audio(folder)]
        run.reads(files)
        settings["unrated"] = [window for file in files for window in windows_of(file)]
    return TRAINERS[run.method](**settings)


def on_ratings(run: Run) -> None:
    reading, validation = run.take("audio", *COLUMN_OPTIONS), run.take("cross_validate", "folds")
    trainer = _trainer(run, "ratings")
    ratings = _ratings(run, run.sources[0], reading)
    model, sample = train_on_ratings(trainer, ratings, **validation, model_id=run.model_id)
    run.save(model)
    click.echo(describe(evaluate(sample)))


def on_corpora(run: Run) -> None:
    if "scale" in run.given:
        raise UsageError(f"--scale does not apply to {run.method} trained on a corpus")
    corpora, tests, labelling = _corpora(run, run.sources), _monitored(run), run.take("device")
    model, error = train_on_corpora(_trainer(run, "a corpus"), corpora, run.model_id, **labelling)
    run.save(model)
    _tell(f"label RMSE {error:.3f}", *describe_agreement(model, tests))


def neural_on_corpora(run: Run) -> None:
    corpora, tests = _corpora(run, run.sources), _monitored(run)
    run.reads([start_from := run.given.pop("start_from", None)])
    device = choose_device(run.given.pop("device", None))
    settings = NetworkSettings(
        device=device, checkpoint=run.take_checkpoint(), **run.take_fields(NetworkSettings)
    )
    run.refuse_the_rest("neural trained on a corpus")
    start = resolve_model("neural", start_from).entries() if start_from else None
    with cores(settings.jobs):
        examples = corpora.examples(settings.jobs, device)
        for epoch in train_network(examples, settings, run.model_id, start):
            figures = [f"held-out {scale} RMSE {e:.3f}" for scale, e in epoch.errors.items()]
            if epoch.unsteadiness is not None:
                figures.append(f"unsteadiness {epoch.unsteadiness:.3f}")
            agreement = describe_agreement(epoch.model, tests)
            _tell(f"epoch {epoch.number}/{settings.epochs}", *figures, *agreement)
    run.save(epoch.model)


def on_clean_speech(run: Run) -> None:
    run.reads(file for folder in run.sources for file in find_audio(folder))
    map_folders = run.given.pop("map_corpus", ())
    corpora = _corpora(run, map_folders) if map_folders else None
    settings = GanSettings(checkpoint=run.take_checkpoint(), **run.take_fields(GanSettings))
    is_for_the_map = run.given.keys() <= {"labels", "clips", "speech"}
    run.refuse_the_rest("gan without --map-corpus" if is_for_the_map else "gan")
    run.save(train_gan(run.sources, settings, corpora, run.model_id))
