"""Makes one clip. Clip number n of a seed is the same in every corpus from those sources."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from voxgauge.training.simulator.chain import FRAMES_PER_S, Chain, Step
from voxgauge.training.simulator.recipes import NON_SPEECH, draw_recipe
from voxgauge.training.simulator.sources import Sources, Speaker
from voxgauge.training.simulator.timing import Chop
from voxgauge.training.simulator.utterance import FRAME, speech_frames, utterance

# The length that Distill-MOS hears. It rates clean clips of 3 s over half a point lower, so
# training gets its short examples by cropping.
CLIP_FRAMES = 768


def degrade(
    speaker: Speaker | None,
    frames: int,
    steps: Sequence[Step],
    sources: Sources,
    rng: np.random.Generator,
) -> Chain:
    """Takes `frames` frames of the speaker, or of silence, through the steps."""
    deletes = any(isinstance(step, Chop) and step.mode == "deleted" for step in steps)
    spoken = frames * 3 // 2 + 50 if deletes else frames
    clean = np.zeros(spoken * FRAME, np.float32)
    if speaker:
        clean = utterance(speaker, spoken, sources.hush_db, rng)
    chain = Chain(clean, clean.copy(), rng, sources, speaker.name if speaker else "")
    chain.marks["speech"] = speech_frames(clean)
    for step in steps:
        step.apply(chain)
    chain.keep(np.arange(chain.frame_count) < frames)
    return chain


def make_clip(
    sources: Sources, seed: int, number: int, mix: str = "field"
) -> tuple[Chain, dict[str, Any]]:
    """The clip, and its entry in the manifest."""
    rng = np.random.default_rng([seed, number])
    family, steps = draw_recipe(rng, mix)
    speaker = sources.draw_speaker(rng)
    chain = degrade(None if family == NON_SPEECH else speaker, CLIP_FRAMES, steps, sources, rng)
    return chain, {
        "number": number,
        "family": family,
        "speaker": chain.speaker,
        "split": speaker.split,
        "rate_hz": chain.rate_hz,
        "seconds": chain.frame_count / FRAMES_PER_S,
        "steps": [step.describe() for step in steps],
    }
