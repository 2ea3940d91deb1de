"""Which simulated clips a training learns from."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from voxgauge.errors import UsageError
from voxgauge.training.devices import choose_device
from voxgauge.training.labels.examples import Example, labelled_examples
from voxgauge.training.simulator.corpus import KINDS, MANIFEST


@dataclass(frozen=True)
class Corpora:
    folders: Sequence[Path]
    """Each made by `simulate`."""
    labels: Path | None = None
    """Where the labellers' scores are kept. By default, labels.csv in the first folder."""
    clips: int | None = None
    """Uses only the first so many clips."""
    speech: Collection[str] = ()
    """Uses only the clips made from the speech folders of these names."""

    def __post_init__(self) -> None:
        if not self.folders:
            raise UsageError("training on simulated clips needs at least one corpus")

    @property
    def labels_path(self) -> Path:
        return self.labels or self.folders[0] / "labels.csv"

    def files(self) -> Iterator[Path]:
        """Every file that training may read."""
        yield self.labels_path
        for folder in self.folders:
            yield folder / MANIFEST
            for kind in KINDS:
                yield from (folder / kind).glob("*")

    def examples(self, jobs: int = 1, device: str | None = None) -> list[Example]:
        """Labels the clips that have no labels yet. The audio stays on the disk."""
        return labelled_examples(
            self.folders,
            self.labels_path,
            jobs=jobs,
            device=choose_device(device),
            clips=self.clips,
            speech=self.speech,
        )
