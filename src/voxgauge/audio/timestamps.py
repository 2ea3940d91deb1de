"""Finds the gaps in a container's timestamps, and tells them from a recorder's jitter and drift."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from voxgauge.audio.decoded import DAMAGED, Decoded, Jump, Loss, Sound

# Browsers stamp packets by the wall clock, so one can be late and the next on time again. Only a
# step that lasts this long is a gap.
_SETTLING_S = 0.5
_LEAST_GAP_IN_FRAMES = 0.75
_LEAST_GAP_S = 0.015  # A longer frame may hide a shorter gap, but none under this.
_MAX_DRIFT = 0.002  # Of the recorder's clock against the sound card's.
_RESTART_S = 1.0


def is_opus_silence(packet_bytes: int) -> bool:
    """Opus sends 1 or 2 bytes while transmission is discontinued, and 3 for digital silence."""
    return 0 < packet_bytes <= 3


class Stamped(NamedTuple):
    item: Sound | Loss | Jump
    seconds: float
    start_s: float | None = None
    follows_silence: bool = False
    follows_damage: bool = False


class _Clock:
    """Follows the lead of the timestamps over the time that has been decoded."""

    def __init__(self, error_s: float, starts_at_zero: bool) -> None:
        self._error_s = error_s
        self._lead_s = 0.0 if starts_at_zero else None
        self._waiting: deque[tuple[Stamped, float, float | None]] = deque()
        self._decoded_s = 0.0

    def add(self, stamped: Stamped) -> None:
        lead_s = None if stamped.start_s is None else stamped.start_s - self._decoded_s
        self._waiting.append((stamped, self._decoded_s, lead_s))
        self._decoded_s += stamped.seconds

    def _gap_s(self, stamped: Stamped, lead_s: float) -> float:
        if self._lead_s is None or lead_s < self._lead_s - _RESTART_S:
            self._lead_s = lead_s
        step_s = lead_s - self._lead_s
        least_s = min(_LEAST_GAP_IN_FRAMES * stamped.seconds, _LEAST_GAP_S)
        return step_s if step_s >= max(least_s, self._error_s) else 0.0

    def settled(self, is_end: bool = False) -> Decoded:
        while self._waiting:
            stamped, at_s, lead_s = self._waiting[0]
            if lead_s is not None:
                gap_s = self._gap_s(stamped, lead_s)
                if gap_s and not is_end and self._decoded_s - at_s < _SETTLING_S:
                    return
                if gap_s:
                    lead_s = min(lead for _, _, lead in self._waiting if lead is not None)
                    gap_s = self._gap_s(stamped, lead_s)
                if gap_s and stamped.follows_damage:
                    yield Loss(DAMAGED, gap_s)
                elif gap_s:
                    yield Jump(gap_s, stamped.follows_silence)
                self._follow(lead_s, gap_s or _MAX_DRIFT * stamped.seconds)
            yield self._waiting.popleft()[0].item

    def _follow(self, lead_s: float, most_s: float) -> None:
        if self._lead_s is not None:
            self._lead_s += max(-most_s, min(most_s, lead_s - self._lead_s))


def find_gaps(frames: Iterable[Stamped], error_s: float, starts_at_zero: bool) -> Decoded:
    """The items, with the gaps between them. Timestamps may be out by `error_s`.

    Unless it `starts_at_zero`, a stream starts at its first timestamp, as an excerpt does.
    """
    clock = _Clock(error_s, starts_at_zero)
    for stamped in frames:
        clock.add(stamped)
        yield from clock.settled()
    yield from clock.settled(is_end=True)
