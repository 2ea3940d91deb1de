"""From folders of clean speech to a model's entries."""

from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from voxgauge.audio import find_audio
from voxgauge.errors import UsageError
from voxgauge.gan.rater import Encoder
from voxgauge.gan.spectrogram import Blocks, Floats, FrontEnd
from voxgauge.gan.windows import map_windows
from voxgauge.models.file import Entries
from voxgauge.training.gan.adversarial import BATCH, train_generator
from voxgauge.training.gan.export import export_inversion
from voxgauge.training.gan.mos_map import anchored_map, fitted_map
from voxgauge.training.gan.networks import ARCHITECTURES, Generator
from voxgauge.training.rated_window import RatedWindow

STEPS, INVERSION_STEPS = 5000, 400
ANCHOR_FILES = 64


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
    labelled: Sequence[RatedWindow] | None = None,
    *,
    architecture: str = "compact",
    steps: int = STEPS,
    inversion_steps: int = INVERSION_STEPS,
    seed: int = 0,
    checkpoint: Path | None = None,
) -> Entries:
    """The generator sees only `folders`. The map to MOS is fitted on `labelled`, if given."""
    front_end = FrontEnd()
    blocks, anchors = read_speech(folders, front_end)
    generator = train_generator(blocks, ARCHITECTURES[architecture], steps, seed, checkpoint)
    entries = encoder_entries(generator, front_end, inversion_steps)
    if labelled is None:
        return entries | anchored_map(Encoder(entries), anchors, seed)
    return entries | fitted_map(Encoder(entries), labelled)
