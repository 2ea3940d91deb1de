"""Damage in time: frames zeroed, repeated or deleted, and speech cut off by a voice detector."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from voxgauge.training.simulator.chain import FRAMES_PER_S, Chain, Step, amplitude, unit_power


@dataclass(frozen=True)
class Chop(Step):
    """Stretches of `frames` frames, `per_s` times a second, that are `zeroed`, `repeated` from the
    stretch before, or `deleted`. They come at random, or on a regular beat."""

    mode: str
    frames: int
    per_s: float
    regular: bool = False

    def apply(self, chain: Chain) -> None:
        count = chain.frame_count
        gap = max(FRAMES_PER_S / self.per_s - self.frames, 1)
        gaps = np.full(count, gap) if self.regular else chain.rng.exponential(gap, count)
        starts = np.cumsum(gaps + self.frames) - chain.rng.uniform(0, gaps[0])
        frames = chain.frames(chain.signal.copy())
        hit = np.zeros(count, np.bool_)
        for start in starts[starts < count - self.frames].astype(int):
            span = slice(start, start + self.frames)
            hit[span] = True
            repeated = self.mode == "repeated"
            frames[span] = frames[start - self.frames : start] if repeated else 0
        chain.signal = frames.ravel()
        if self.mode == "deleted":
            chain.marks["skipped"] |= np.roll(hit, 1)
            chain.keep(~hit)
        else:
            chain.marks[{"zeroed": "muted", "repeated": "repeated"}[self.mode]] |= hit


@dataclass(frozen=True)
class Gate(Step):
    """A voice detector that opens `attack_frames` late above `threshold_db` and holds for
    `hold_frames`. While it is shut, there is comfort noise at `comfort_db`, or silence."""

    threshold_db: float
    attack_frames: int
    hold_frames: int
    comfort_db: float | None = None

    def apply(self, chain: Chain) -> None:
        power = np.square(chain.frames(chain.signal)).mean(axis=1)
        loud = power > amplitude(self.threshold_db) ** 2
        # Each origin puts the filter's window at and before the frame.
        hold, attack = self.hold_frames, self.attack_frames
        held = ndimage.maximum_filter1d(loud, hold + 1, origin=hold // 2)
        shut = ~ndimage.minimum_filter1d(held, attack + 1, origin=attack // 2)
        fill = np.zeros_like(chain.signal)
        if self.comfort_db is not None:
            noise = ndimage.uniform_filter1d(chain.rng.standard_normal(len(fill)), 3)
            fill = unit_power(noise) * np.float32(amplitude(self.comfort_db))
        chain.signal = np.where(np.repeat(shut, chain.frame_size), fill, chain.signal)
        chain.marks["muted"] |= shut
