"""Makes one clip. Clip number n of a seed is the same in every corpus from those sources."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from voxgauge.training.simulator.call import FRAMES_PER_S, Call, Step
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
) -> Call:
    """Takes `frames` frames of the speaker, or of silence, through the steps."""
    deletes = any(isinstance(step, Chop) and step.mode == "deleted" for step in steps)
    spoken = frames * 3 // 2 + 50 if deletes else frames
    clean = np.zeros(spoken * FRAME, np.float32)
    if speaker:
        clean = utterance(speaker, spoken, sources.hush_db, rng)
    call = Call(clean, clean.copy(), rng, sources, speaker.name if speaker else "")
    call.marks["speech"] = speech_frames(clean)
    for step in steps:
        step.apply(call)
    call.keep(np.arange(call.frame_count) < frames)
    return call


def make_clip(
    sources: Sources, seed: int, number: int, mix: str = "field"
) -> tuple[Call, dict[str, Any]]:
    """The clip, and its entry in the manifest."""
    rng = np.random.default_rng([seed, number])
    family, steps = draw_recipe(rng, mix)
    speaker = sources.draw_speaker(rng)
    call = degrade(None if family == NON_SPEECH else speaker, CLIP_FRAMES, steps, sources, rng)
    return call, {
        "number": number,
        "family": family,
        "speaker": call.speaker,
        "split": speaker.split,
        "rate_hz": call.rate_hz,
        "seconds": call.frame_count / FRAMES_PER_S,
        "steps": [step.describe() for step in steps],
    }
