"""Makes one clip. Clip number n of a seed is the same in every corpus from those sources."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from voxgauge.training.simulator.chain import FRAMES_PER_S, Chain, Step
from voxgauge.training.simulator.measures import measure
from voxgauge.training.simulator.mixes import MIXES
from voxgauge.training.simulator.recipes import NON_SPEECH
from voxgauge.training.simulator.sources import Sources, Speaker
from voxgauge.training.simulator.timing import Chop
from voxgauge.training.simulator.utterance import Take, speak, speech_frames

# The length that Distill-MOS hears. It rates clean clips of 3 s over half a point lower, so
# training gets its short examples by cropping.
CLIP_FRAMES = 768


def degrade(
    speaker: Speaker | None,
    frames: int,
    steps: Sequence[Step],
    sources: Sources,
    rng: np.random.Generator,
    take: Take | None = None,
) -> Chain:
    """Takes `frames` frames of the speaker, or of silence, through the steps."""
    take = take or Take(hush_db=sources.hush_db)
    deletes = any(isinstance(step, Chop) and step.mode == "deleted" for step in steps)
    spoken = frames * 3 // 2 + 50 if deletes else frames
    clean = np.zeros(spoken * take.rate_hz // FRAMES_PER_S, np.float32)
    if speaker:
        clean = speak(speaker, spoken, take, rng)
    chain = Chain(clean, clean.copy(), rng, sources, speaker.name if speaker else "", take.rate_hz)
    chain.marks["speech"] = speech_frames(clean, take.rate_hz)
    for step in steps:
        step.apply(chain)
    chain.keep(np.arange(chain.frame_count) < frames)
    return chain


def make_clip(
    sources: Sources, seed: int, number: int, mix: str = "field"
) -> tuple[Chain, dict[str, Any]]:
    """The clip, and its entry in the manifest."""
    rng = np.random.default_rng([seed, number])
    family, steps, take = MIXES[mix].draw(rng, sources.hush_db)
    speaker = sources.draw_speaker(rng, take.rate_hz)
    talker = None if family == NON_SPEECH else speaker
    chain = degrade(talker, CLIP_FRAMES, steps, sources, rng, take)
    return chain, {
        "number": number,
        "family": family,
        "speaker": chain.speaker,
        "split": speaker.split,
        "rate_hz": chain.rate_hz,
        "seconds": chain.frame_count / FRAMES_PER_S,
        "steps": [step.describe() for step in steps],
        "measured": measure(chain, take.rate_hz),
    }
