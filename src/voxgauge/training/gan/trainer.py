"""From folders of clean speech to a model."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from voxgauge.audio import find_audio
from voxgauge.errors import UsageError
from voxgauge.gan.rater import Encoder
from voxgauge.gan.spectrogram import Blocks, Floats, FrontEnd
from voxgauge.gan.windows import map_windows
from voxgauge.models.file import Entries, encode_model
from voxgauge.training.corpora import Corpora
from voxgauge.training.devices import choose_device, cores
from voxgauge.training.gan.adversarial import BATCH, train_generator
from voxgauge.training.gan.export import export_inversion
from voxgauge.training.gan.mos_map import anchored_map, fitted_map
from voxgauge.training.gan.networks import ARCHITECTURES, Generator
from voxgauge.training.labels.examples import recordings_of

STEPS, INVERSION_STEPS = 5000, 400
ANCHOR_FILES = 64


@dataclass(frozen=True, kw_only=True)
class GanSettings:
    architecture: Literal["compact", "thesis"] = "compact"
    steps: int = STEPS
    """Batches to train on."""
    inversion_steps: int = INVERSION_STEPS
    """Steps of Adam for each block that the model will score."""
    seed: int = 0
    jobs: int = 1
    device: str | None = None
    """By default, a GPU if PyTorch has one."""
    checkpoint: Path | None = None
    """Resumed if it exists, and kept up to date."""


def read_speech(folders: Sequence[Path], front_end: FrontEnd) -> tuple[Blocks, list[Floats]]:
    """Every block, and a levelled window from each of a few files."""
    files = [file for folder in folders for file in find_audio(folder)]
    parts: list[Blocks] = []
    anchors: list[Floats] = []

    def analyse(window: Floats, speech: NDArray[np.bool_]) -> tuple[Blocks, Floats]:
        return front_end.blocks(window, speech), window

    for number, file in enumerate(tqdm(files, "reading", leave=False, disable=None)):
        windows = map_windows(analyse, file, None)
        parts += [blocks for blocks, _ in windows]
        if len(anchors) * len(files) <= number * ANCHOR_FILES:
            anchors += [window for _, window in windows[:1]]
    if sum(len(part.starts) for part in parts) < BATCH:
        raise UsageError(
            f"there is too little speech to train on in {', '.join(map(str, folders))}; "
            "5 s is the least, and half an hour is enough"
        )
    offsets = np.cumsum([0, *(len(part.rows) for part in parts[:-1])])
    starts = [part.starts + offset for part, offset in zip(parts, offsets, strict=True)]
    return Blocks(np.concatenate([part.rows for part in parts]), np.concatenate(starts)), anchors


def encoder_entries(generator: Generator, front_end: FrontEnd, inversion_steps: int) -> Entries:
    return {
        "front_end": astuple(front_end),
        "inversion.steps": inversion_steps,
        "inversion.start": generator.start().numpy(),
        "inversion.onnx": export_inversion(generator),
    }


def train_gan(
    folders: Sequence[Path],
    settings: GanSettings,
    map_corpora: Corpora | None = None,
    model_id: str | None = None,
) -> bytes:
    """The model's file. The generator sees only the clean speech in `folders`. The map to MOS is
    fitted on the labels of `map_corpora`, if there are any."""
    front_end, seed, device = FrontEnd(), settings.seed, choose_device(settings.device)
    with cores(settings.jobs):
        examples = map_corpora.examples(settings.jobs, device) if map_corpora else None
        blocks, anchors = read_speech(folders, front_end)
        architecture = ARCHITECTURES[settings.architecture]
        generator = train_generator(
            blocks, architecture, settings.steps, seed, settings.checkpoint, device
        )
        entries = encoder_entries(generator, front_end, settings.inversion_steps)
        if examples is None:
            entries |= anchored_map(Encoder(entries), anchors, seed)
        else:
            entries |= fitted_map(Encoder(entries), recordings_of(examples, seed))
    return encode_model("gan", entries, model_id)
