"""Chooses short stretches of a call to listen to, and keeps their samples as they go by."""

import io
from collections.abc import Sequence

import numpy as np
import soundfile
from numpy.typing import NDArray

from voxgauge import dsp
from voxgauge.report.history import History
from voxgauge.result import Finding

LENGTH_S = 10.0
LEAD_S = 3.0  # Before a fault's start, so that the change can be heard.
MAX_RATE_HZ = 48000
# These are heard, or missed, while the other party talks.
_SHOWN_BY_OTHER = ("one_way", "talker_echo")


class Excerpt:
    def __init__(self, start_s: float, end_s: float, rates_hz: dict[int, int]) -> None:
        """`rates_hz` has the rate of each channel that is wanted."""
        self.start_s, self.end_s, self.rates_hz = start_s, end_s, rates_hz
        self._samples = {
            channel: np.zeros(max(round((end_s - start_s) * rate_hz), 1), np.float32)
            for channel, rate_hz in rates_hz.items()
        }
        self._offsets = {channel: -round(start_s * rate) for channel, rate in rates_hz.items()}

    def push(self, channel: int, samples: NDArray[np.float32]) -> None:
        """Push each channel's samples from its very start."""
        if (kept := self._samples.get(channel)) is not None:
            offset = self._offsets[channel]
            self._offsets[channel] += len(samples)
            first, last = max(offset, 0), min(offset + len(samples), len(kept))
            if first < last:
                kept[first:last] = samples[first - offset : last - offset]

    def flac(self) -> bytes:
        """Lossless, since a lossy codec would add faults of its own."""
        rate_hz = min(max(self.rates_hz.values()), MAX_RATE_HZ)
        channels = [
            own if self.rates_hz[n] == rate_hz else dsp.resample(own, self.rates_hz[n], rate_hz)
            for n, own in self._samples.items()
        ]
        size, file = min(map(len, channels)), io.BytesIO()
        frames = np.clip(np.transpose([own[:size] for own in channels]), -1, 1)
        soundfile.write(file, frames, rate_hz, "PCM_16", format="FLAC")
        return file.getvalue()


def _start_s(finding: Finding, histories: Sequence[History]) -> float:
    """Where a fault sets in; or, if it is there all along, where the most speech shows it."""
    by_other = finding.code in _SHOWN_BY_OTHER
    if finding.start_s > LEAD_S and not by_other:
        return finding.start_s - LEAD_S
    segments = [
        segment
        for channel, history in enumerate(histories)
        if finding.channel is None or (channel == finding.channel) != by_other
        for segment in history.segments
        if segment.end_s > finding.start_s and segment.start_s < finding.end_s
    ]
    if not segments or finding.end_s - finding.start_s < LENGTH_S - LEAD_S:
        return finding.start_s - LEAD_S
    return max(max(segments, key=lambda segment: segment.speech_s).start_s, finding.start_s)


def of_finding(
    finding: Finding, histories: Sequence[History], rates_hz: Sequence[int], end_s: float
) -> Excerpt:
    """Two parties are on the left and the right. Of more, only the one concerned is heard."""
    start_s = max(min(_start_s(finding, histories), end_s - LENGTH_S), 0)
    channels = range(len(rates_hz)) if len(rates_hz) == 2 else [finding.channel or 0]
    return Excerpt(start_s, min(start_s + LENGTH_S, end_s), {n: rates_hz[n] for n in channels})
