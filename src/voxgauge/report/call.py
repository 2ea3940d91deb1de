"""Gathers what the page of one call shows, in fixed memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from voxgauge.audio import filled, open_recording
from voxgauge.feeding import Watcher, feed_one
from voxgauge.options import Options
from voxgauge.report.axes import Axis, mos_axis
from voxgauge.report.spectrogram import Spectrogram
from voxgauge.report.timeline import Step, Timeline
from voxgauge.result import Result, Window

CLOSE_UP_FROM_S = 120  # In a longer call, a word is too narrow to make out.


@dataclass(frozen=True)
class Party:
    result: Result
    """Its windows and events are in the timeline instead."""
    timeline: Timeline
    spectrogram: Spectrogram
    close_up: Spectrogram | None
    """Of the worst stretch."""


@dataclass(frozen=True)
class Call:
    result: Result
    rate_hz: int
    parties: list[Party]

    def _rated(self) -> list[Step]:
        """Of all parties, so that their charts share their axes."""
        return [step for party in self.parties for step in party.timeline.steps if step.speech_s]

    @property
    def mos_axis(self) -> Axis:
        ends = [end for s in self._rated() for end in (s.lowest, s.mean("low"), s.mean("high"))]
        return mos_axis(self.result.scale, ends)

    @property
    def loss_axis(self) -> Axis:
        most = max((sum(step.losses.values()) for step in self._rated()), default=0)
        top = max(math.ceil(most), 2)
        return Axis(0, top, {0: "0", top: str(top)})


class _Timelines(Watcher):
    def __init__(self, parties: int) -> None:
        self.timelines = [Timeline() for _ in range(parties)]

    def on_windows(self, windows: Sequence[Window]) -> None:
        for window in windows:
            self.timelines[window.channel].add([window])


def _party(result: Result, timeline: Timeline, rate_hz: int) -> Party:
    close_up = None
    if result.worst and result.duration_s > CLOSE_UP_FROM_S:
        close_up = Spectrogram(rate_hz, result.worst.start_s, result.worst.end_s)
    return Party(result, timeline, Spectrogram(rate_hz, 0, result.duration_s), close_up)


def inspect_call(path: Path, options: Options) -> Call:
    """Reads the file twice, since what to draw depends on its length and its worst stretch."""
    with open_recording(path, options.raw, options.capture) as (recording, pieces):
        watcher = _Timelines(len(recording.parties))
        result = feed_one(recording, pieces, options, keep_windows=False, watcher=watcher)
    rates_hz = [party.rate_hz for party in recording.parties]
    parties = list(map(_party, result.channels, watcher.timelines, rates_hz))
    with open_recording(path, options.raw, options.capture) as (recording, pieces):
        for channel, samples in filled(recording, pieces):
            for spectrogram in filter(
                None, (parties[channel].spectrogram, parties[channel].close_up)
            ):
                spectrogram.push(samples)
    return Call(result, max(rates_hz), parties)
