"""A codec and the link behind it, which loses packets and flips bits."""

from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from voxgauge.training.simulator.chain import Chain, Mask, Step, amplitude
from voxgauge.training.simulator.codecs import CODECS, Job, Received
from voxgauge.training.simulator.signals import FULL_SCALE


def erasures(count: int, loss: float, burst: float, rng: np.random.Generator) -> Mask:
    """Gilbert's model, with a mean of `burst` packets in a run. One or less is independent loss."""
    draws = rng.random(count)
    if burst <= 1:
        return draws < loss
    to_good = 1 / burst
    to_bad = loss * to_good / (1 - loss)
    lost, bad = np.zeros(count, np.bool_), bool(rng.random() < loss)
    for index, draw in enumerate(draws):
        lost[index] = bad = draw >= to_good if bad else draw < to_bad
    return lost


@dataclass(frozen=True)
class Transmission(Step):
    """Codes the call with its speech at `level_dbov`; a high level overloads the codec."""

    codec: str
    kbps: float
    level_dbov: float = -26
    dtx: bool = False
    loss: float = 0
    burst: float = 1
    frames_per_packet: int = 1
    bit_error_rate: float = 0

    def apply(self, chain: Chain) -> None:
        codec = CODECS[self.codec]
        if self.kbps not in codec.kbps.get(chain.rate_hz, ()):
            raise ValueError(f"{self.codec} has no {self.kbps} kbit/s mode at {chain.rate_hz} Hz")
        if (self.loss and not codec.conceals) or (
            self.bit_error_rate and codec.header_bytes is None
        ):
            raise ValueError(f"{self.codec} cannot be given these errors")
        frame, delay = chain.rate_hz * codec.frame_ms // 1000, codec.delay[chain.rate_hz]
        size = len(chain.signal)
        count = -(-(size + delay) // frame)
        gain = np.float32(FULL_SCALE * amplitude(self.level_dbov))
        scaled = np.rint(np.pad(chain.signal * gain, (0, count * frame - size)))
        chain.mark("clipped", np.abs(scaled[:size]) > FULL_SCALE)

        lost = erasures(count, self.loss, self.burst, chain.rng).repeat(self.frames_per_packet)[
            :count
        ]
        corrupted = np.zeros(count, np.bool_)

        def link(packets: list[bytes]) -> Received:
            if self.bit_error_rate:
                sent = packets
                packets = [self._corrupt(p, codec.header_bytes or 0, chain.rng) for p in sent]
                corrupted[:] = [a != b for a, b in zip(sent, packets, strict=True)]
            return [None if gone else packet for packet, gone in zip(packets, lost, strict=True)]

        pcm = np.clip(scaled, -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
        with ExitStack() as cleanup:
            decoded = codec.run(Job(pcm, chain.rate_hz, frame, self.kbps, self.dtx, link, cleanup))
        chain.set_decoded(decoded[delay : delay + size].astype(np.float32) / gain)
        for name, frames in ("erased", lost), ("bit_errors", corrupted):
            # The delay leaves a codec frame across two of ours; it counts in the nearer.
            samples = frames.repeat(frame)[delay : delay + size]
            chain.marks[name] |= chain.frames(samples)[:, chain.frame_size // 2]

    def _corrupt(self, packet: bytes, header_bytes: int, rng: np.random.Generator) -> bytes:
        flips = rng.random(8 * len(packet)) < self.bit_error_rate
        flips[: 8 * header_bytes] = False
        return bytes(np.frombuffer(packet, np.uint8) ^ np.packbits(flips))
