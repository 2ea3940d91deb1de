"""Lays out who says what, and when: ringback, a prompt, turns, back-channels and hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from voxgauge import _core
from voxgauge.training.simulator.calls.plan import Plan
from voxgauge.training.simulator.calls.voice import MARGIN, Voice
from voxgauge.training.simulator.chain import FRAMES_PER_S, WIDE_HZ, Signal, amplitude, unit_power
from voxgauge.training.simulator.melody import melody
from voxgauge.training.simulator.signalling import call_progress, dtmf
from voxgauge.training.simulator.sources import draw_loop

CALLER, CALLEE = 0, 1
MARGIN_S = MARGIN / FRAMES_PER_S
LONGEST_MELODY_S = 12  # It is looped, since making it is slow.


@dataclass(frozen=True)
class Segment:
    party: int
    kind: str
    """`speech`, `back_channel`, `prompt`, `tone` or `music`."""
    start_s: float
    end_s: float


class Script:
    """Each party's clean sound, at an active power of about one, and the segments that it holds."""

    def __init__(
        self, plan: Plan, voices: Sequence[Voice], music: Sequence[Path], rng: np.random.Generator
    ) -> None:
        """The third voice reads the prompts."""
        self._plan, self._voices, self._music, self._rng = plan, voices, music, rng
        self.tracks = np.zeros((2, plan.seconds * plan.rate_hz), np.float32)
        self.segments: list[Segment] = []
        self._now_s = rng.uniform(0.2, 1.5)
        if plan.ringback:
            self._play(CALLEE, "tone", call_progress(self._wide_size(3, 12), rng))
        if plan.prompt:
            self._speak(CALLEE, "prompt", voices[2], rng.uniform(4, 12))
            self._play(CALLER, "tone", dtmf(self._wide_size(1, 3), rng))
        hold_s = rng.uniform(0.4, 0.6) * plan.seconds if plan.hold else np.inf
        party = CALLEE
        while self._now_s < plan.seconds:
            if self._now_s > hold_s:
                self._hold()
                hold_s = np.inf
            self._take_turn(party)
            party = 1 - party

    def _wide_size(self, least_s: float, most_s: float) -> int:
        return int(self._rng.uniform(least_s, most_s) * WIDE_HZ)

    def _add(self, party: int, kind: str, sound: Signal, start_s: float, margin_s: float) -> float:
        """Returns when it ends. The sound has a quiet margin at each end."""
        rate_hz = self._plan.rate_hz
        first = max(0, round((start_s - margin_s) * rate_hz))
        place = self.tracks[party, first : first + len(sound)]
        place += sound[: len(place)]
        end_s = start_s + len(sound) / rate_hz - 2 * margin_s
        if start_s < self._plan.seconds:
            span = round(start_s, 3), round(min(end_s, self._plan.seconds), 3)
            self.segments.append(Segment(party, kind, *span))
        return end_s

    def _play(self, party: int, kind: str, wide: Signal) -> None:
        sound = _core.normalise(
            _core.resample(unit_power(wide), WIDE_HZ, self._plan.rate_hz), self._plan.rate_hz
        )
        sound *= amplitude(self._rng.uniform(-8, 2))
        self._now_s = self._add(party, kind, sound, self._now_s, 0) + self._rng.uniform(0.3, 1.5)

    def _speak(self, party: int, kind: str, voice: Voice, seconds: float) -> float:
        """Whole phrases, for at least so long. Returns when the last one ends."""
        until_s, gain = self._now_s + seconds, amplitude(self._rng.normal(0, 1.5))
        while True:
            end_s = self._add(party, kind, voice.phrase() * gain, self._now_s, MARGIN_S)
            self._now_s = end_s + self._rng.uniform(0.25, 0.9)
            if self._now_s > until_s:
                return end_s

    def _take_turn(self, party: int) -> None:
        rng, start_s = self._rng, self._now_s
        # Most turns take a few seconds, and one in thirty is a monologue of over 20.
        seconds = min(rng.lognormal(np.log(3), 1.05), self._plan.seconds / 4)
        end_s = self._speak(party, "speech", self._voices[party], seconds)
        at_s = start_s + rng.uniform(2, 12)
        while at_s < end_s - 1:
            self._add(
                1 - party, "back_channel", self._voices[1 - party].back_channel(), at_s, MARGIN_S
            )
            at_s += rng.uniform(3, 14)
        thinks = rng.random() < 0.06
        self._now_s = end_s + (rng.uniform(2, 7) if thinks else max(-0.6, rng.normal(0.45, 0.45)))

    def _hold(self) -> None:
        size = self._wide_size(0.1 * self._plan.seconds, 0.3 * self._plan.seconds)
        if self._music:
            tune = draw_loop(self._music, size, self._rng)
        else:
            tune = np.resize(melody(min(size, LONGEST_MELODY_S * WIDE_HZ), self._rng), size)
        self._now_s += 1
        self._play(CALLEE, "music", tune)
