"""What the packets of one leg of a call say about it."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class NetworkSecond:
    """One second of a leg, on the time axis of its call."""

    start_s: float
    packets: int
    """That arrived, without duplicates."""
    packets_lost: int
    packets_late: int
    jitter_ms: float
    """The highest in this second."""


@dataclass(frozen=True, slots=True)
class Network:
    """The packets of one direction of a call, as they passed the point of capture."""

    ssrc: int
    """If it changed, the one that sent the most packets."""
    codec: str
    """As SDP names it, such as "PCMA". If it changed, each in order of use, as in "PCMA+G729"."""
    packets: int
    """All that arrived, duplicates included."""
    packets_lost: int
    """Sequence numbers that never arrived."""
    packets_late: int
    """Arrived after the jitter buffer should have played them."""
    jitter_ms: float
    """The mean of RFC 3550's running estimate."""
    emodel_mos: float | None
    """The E-model's estimate from the codec and the loss alone. None if it lacks the codec."""
    r_factor: float | None = None
    """The E-model's R: at best 93.2 for narrowband codecs, 129 for wideband, 148 for full band."""
    max_jitter_ms: float = 0.0
    packets_duplicated: int = 0
    packets_reordered: int = 0
    burst_ratio: float = 1.0
    """G.107's BurstR: 1 if lost and late packets fall at random, and more if they come in runs."""
    source: str = ""
    """The sender's IP address and port."""
    destination: str = ""
    seconds: tuple[NetworkSecond, ...] = field(default=(), repr=False)
    """Those in which a packet arrived or was due."""

    @property
    def loss_share(self) -> float:
        """Of the packets that were sent, the share that was lost or late."""
        sent = self.packets - self.packets_duplicated + self.packets_lost
        return (self.packets_lost + self.packets_late) / max(sent, 1)
