"""Keeps a file at the rate and the channels that it starts with, whatever they change to."""

import math
from collections.abc import Iterator

import numpy as np

from voxgauge import _core
from voxgauge.audio.decoded import Block, Decoded, Sound

_MARGIN_S = 0.02  # The resampling filter is shorter than this, on each side.


class _Resampler:
    """Resamples in stretches that overlap, and that begin where samples of both rates coincide."""

    def __init__(self, rate_hz: int, new_hz: int, channels: int) -> None:
        self.rate_hz, self._new_hz = rate_hz, new_hz
        self._period = rate_hz // math.gcd(rate_hz, new_hz)
        self._margin = math.ceil(_MARGIN_S * rate_hz / self._period) * self._period
        self._held: Block = np.zeros((self._margin, channels), np.float32)

    def _resampled(self, count: int) -> Sound:
        channels = [
            _core.resample(np.ascontiguousarray(own), self.rate_hz, self._new_hz)
            for own in self._held.T
        ]
        start, end = (
            n * self._new_hz // self.rate_hz for n in (self._margin, self._margin + count)
        )
        self._held = self._held[count:]
        return Sound(self._new_hz, np.stack(channels, 1)[start:end])

    def add(self, samples: Block) -> Iterator[Sound]:
        self._held = np.concatenate([self._held, samples])
        if (count := (len(self._held) - 2 * self._margin) // self._period * self._period) > 0:
            yield self._resampled(count)

    def finish(self) -> Sound:
        return self._resampled(len(self._held) - self._margin)


def conform(items: Decoded, notes: list[str]) -> Decoded:
    """Where the number of channels is another, each of the first ones gets a mix of them all."""
    first = resampler = None
    for item in items:
        if resampler and not (isinstance(item, Sound) and item.rate_hz == resampler.rate_hz):
            yield resampler.finish()
            resampler = None
        if not isinstance(item, Sound):
            yield item
            continue
        own_hz, samples = item
        rate_hz, channels = first = first or (own_hz, samples.shape[1])
        changes = []
        if samples.shape[1] != channels:
            changes.append(f"its number of channels changes; all are scored as {channels}")
            samples = np.repeat(samples.mean(1, keepdims=True), channels, 1)
        if own_hz == rate_hz:
            yield Sound(rate_hz, samples)
        else:
            changes.append(f"its sample rate changes; all of it is scored at {rate_hz} Hz")
            resampler = resampler or _Resampler(own_hz, rate_hz, channels)
            yield from resampler.add(samples)
        notes += [change for change in changes if change not in notes]
    if resampler:
        yield resampler.finish()
