"""Tells a pause that a sender left out from an outage, where a file shows only a jump in time."""

from collections import deque

import numpy as np

from voxgauge.audio.decoded import Block, Jump

_STEP_S = 0.04
_MEMORY_S = 8
# Opus still sends a packet every 400 ms of a pause, and little speech can hide in so short a gap.
_MAX_SHORT_PAUSE_S = 0.45
_HANGOVER_STEPS = 4  # A sender goes on for about 200 ms after speech, before it stops.
_SILENT_POWER = 10 ** (-70 / 10)
_QUIET_SHARE = 10 ** (-25 / 10)  # Of the loudest step.
# On a noisy line, quiet is within this factor of the floor, and under this share of the loudest.
_FLOOR_FACTOR, _FLOOR_SHARE = 10 ** (6 / 10), 10 ** (-10 / 10)


def _power(samples: Block) -> float:
    return float(np.square(samples, dtype=np.float64).mean()) if samples.size else 0.0


class Pauses:
    def __init__(self, rate_hz: int) -> None:
        self._step = round(_STEP_S * rate_hz)
        self._most = _MEMORY_S * rate_hz
        self._unmeasured: deque[Block] = deque()
        self._size = 0
        self._powers: deque[float] = deque(maxlen=round(_MEMORY_S / _STEP_S))

    def hear(self, samples: Block) -> None:
        """Most files have no jump, so nothing is measured until one comes."""
        self._unmeasured.append(samples[-self._most :])
        self._size += len(self._unmeasured[-1])
        while self._size - len(self._unmeasured[0]) >= self._most:
            self._size -= len(self._unmeasured.popleft())

    def _measure(self) -> None:
        if self._unmeasured:
            samples = np.concatenate(self._unmeasured)
            ends = range(len(samples), min(len(samples), self._step) - 1, -self._step)
            self._powers += [_power(samples[max(end - self._step, 0) : end]) for end in ends][::-1]
            self._unmeasured.clear()
            self._size = 0

    def is_pause(self, jump: Jump, after: Block) -> bool:
        """`after` is the sound that follows the jump."""
        if jump.announced:
            return True
        self._measure()
        if not (powers := list(self._powers)):
            return False
        if powers[-1] < _SILENT_POWER:
            return True
        near_floor = min(_FLOOR_FACTOR * min(powers), _FLOOR_SHARE * max(powers))
        quiet = max(_QUIET_SHARE * max(powers), near_floor)
        if max(powers[-_HANGOVER_STEPS:]) >= quiet:
            return False
        return jump.seconds <= _MAX_SHORT_PAUSE_S or _power(after[: self._step // 2]) < quiet
