"""A leg's loss and jitter over time, coarsened so that any length fits a chart."""

import itertools
import math
from typing import NamedTuple

from voxgauge.capture.network import Network

MAX_BARS = 240


class PacketBar(NamedTuple):
    start_s: float
    end_s: float
    lost_percent: float
    late_percent: float
    """Of the packets that were sent in this time."""
    jitter_ms: float
    """The highest."""


def packet_bars(network: Network, end_s: float) -> list[PacketBar]:
    width_s = max(math.ceil(end_s / MAX_BARS), 1)
    bars = []
    for number, group in itertools.groupby(network.seconds, lambda s: s.start_s // width_s):
        seconds = list(group)
        lost, late = sum(s.packets_lost for s in seconds), sum(s.packets_late for s in seconds)
        sent = max(sum(s.packets for s in seconds) + lost, late + lost, 1)
        start_s, jitter_ms = number * width_s, max(s.jitter_ms for s in seconds)
        bars.append(
            PacketBar(start_s, start_s + width_s, 100 * lost / sent, 100 * late / sent, jitter_ms)
        )
    return bars
