"""Trains the screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch.nn import functional
from tqdm import tqdm

from voxgauge.models.file import encode_model
from voxgauge.training.networks.descent import Descent, low_precision
from voxgauge.training.networks.feeding import batches, prepare_device
from voxgauge.training.screen.network import Screen
from voxgauge.training.screen.sounds import Sound, make_sound, make_speech
from voxgauge.training.screen.splicing import Splicer
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.workers import map_in_order

LEARNING_RATE = 3e-3


@dataclass(frozen=True)
class ScreenSettings:
    clips: int
    sounds: int
    """How many clips to make with speech, and how many without."""
    batches: int
    batch: int = 32
    reuse: int = 1
    """How often a batch is learned from, on average. Above 1, it keeps a GPU busy."""
    seed: int = 0
    device: str = "cpu"
    jobs: int = 1


def _sound(sources: Sources, music: Sequence[Path], seed: int, number: int) -> Sound:
    return make_sound(sources, music, seed, number).at_telephone_rate()


def fit(splicer: Splicer, settings: ScreenSettings) -> Screen:
    torch.manual_seed(settings.seed)
    prepare_device(settings.device)
    screen = Screen()
    screen.standardise_like(torch.from_numpy(splicer(0)[0]))
    screen.to(settings.device)
    steps = settings.batches * settings.reuse
    descent = Descent(screen, steps, LEARNING_RATE)
    feed = batches(
        splicer,
        range(settings.batches),
        device=settings.device,
        jobs=settings.jobs,
        reuse=settings.reuse,
    )
    for spectra, targets in tqdm(feed, "training", steps, disable=None):
        with low_precision(settings.device):
            odds = screen(spectra)
        known = targets.isfinite().float()
        descent.step(functional.binary_cross_entropy_with_logits(odds, targets.nan_to_num(), known))
    return screen


def train_screen(
    speech_sources: Sources,
    other_sources: Sources,
    music: Sequence[Path],
    settings: ScreenSettings,
    model_id: str | None = None,
) -> bytes:
    """The screen's file, which the core builds in. The noises of `other_sources` are taught as not
    being speech, so they must hold no music."""
    make = partial(make_speech, speech_sources, settings.seed)
    speech = list(map_in_order(make, range(settings.clips), settings.jobs, "simulating"))
    make = partial(_sound, other_sources, music, settings.seed)
    others = list(map_in_order(make, range(settings.sounds), settings.jobs, "simulating"))
    screen = fit(Splicer(speech, others, settings.batch, settings.seed), settings)
    return encode_model("screen", dict(screen.entries()), model_id)
