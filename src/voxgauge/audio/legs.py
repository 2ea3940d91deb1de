"""Presents arrays, and legs that were stored apart, as one recording."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voxgauge.audio.recording import Gap, Party, Recording, Samples

Opened = tuple[Recording, Iterator[Samples | Gap]]

# Two parties are judged together, so short turns keep little audio waiting.
_TURN_S = 2


def open_arrays(channels: Sequence[NDArray[Any]], rate_hz: int) -> Opened:
    """The channels have one length."""
    size = max(len(channels[0]), 1) if len(channels) == 1 else _TURN_S * rate_hz
    pieces = (
        Samples(party, samples[start : start + size])
        for start in range(0, len(channels[0]), size)
        for party, samples in enumerate(channels)
    )
    return Recording([Party(rate_hz) for _ in channels]), pieces


def join_legs(legs: Sequence[Opened]) -> Opened:
    """Each leg is a recording of one party. One that ends early is filled out with silence."""
    call = Recording([recording.parties[0] for recording, _ in legs])
    return call, _in_turn(call, legs)


def _in_turn(call: Recording, legs: Sequence[Opened]) -> Iterator[Samples | Gap]:
    clocks_s = dict.fromkeys(range(len(legs)), 0.0)  # Of the legs that have more to give.
    ended_s: dict[int, float] = {}
    while clocks_s:
        party = min(clocks_s, key=clocks_s.__getitem__)
        for other, end_s in ended_s.items():
            rate_hz = call.parties[other].rate_hz
            if (count := int((clocks_s[party] - end_s - _TURN_S) * rate_hz)) > 0:
                ended_s[other] += count / rate_hz
                yield Samples(other, np.broadcast_to(np.int16(0), count))
        piece = next(legs[party][1], None)
        if piece is None:
            ended_s[party] = clocks_s.pop(party)
            continue
        rate_hz = call.parties[party].rate_hz
        clocks_s[party] += piece.seconds if isinstance(piece, Gap) else len(piece.samples) / rate_hz
        yield piece._replace(party=party)
    for party, (leg, _) in enumerate(legs):
        call.missing += [missing._replace(party=party) for missing in leg.missing]
        call.notes += [note for note in leg.notes if note not in call.notes]
