"""What lies between a party's mouth and the recorder: a room, echo, a codec and suppression."""

import numpy as np
from scipy import ndimage
from scipy import signal as sp

from voxgauge.training.simulator.acoustics import NOISES
from voxgauge.training.simulator.calls.plan import EchoPath, Line
from voxgauge.training.simulator.chain import NARROW_HZ, Chain, Signal, amplitude, unit_power
from voxgauge.training.simulator.sources import Sources
from voxgauge.training.simulator.transmission import Transmission

NOISE_LOOP_S = 20
PACKETS_PER_S = 50
VOICE_OVER_NOISE_DB = 6  # Where the line's voice detector opens.


class Network:
    """Signals are at `rate_hz`, with full scale at one."""

    def __init__(self, rate_hz: int, sources: Sources, rng: np.random.Generator) -> None:
        self.rate_hz, self._sources, self._rng = rate_hz, sources, rng

    def _chain(self, signal: Signal, speaker: str = "") -> Chain:
        return Chain(signal, signal, self._rng, self._sources, speaker, self.rate_hz)

    def noise(self, kind: str, size: int, speaker: str = "") -> Signal:
        """One of NOISES at a power of one, in which `speaker` has no part."""
        loop = np.zeros(min(size, NOISE_LOOP_S * self.rate_hz) // 160 * 160, np.float32)
        chain = self._chain(loop, speaker)
        return np.resize(unit_power(chain.from_wide(NOISES[kind](chain))), size)

    def surroundings(self, line: Line, size: int, speaker: str) -> Signal:
        """The line's floor, and whatever is behind the talker."""
        sound = self.noise("hoth", size) * amplitude(line.level_dbov - line.floor_snr_db)
        if line.background != "none":
            gain = amplitude(line.level_dbov - line.background_snr_db)
            sound += self.noise(line.background, size, speaker) * gain
        return sound

    def _coded(self, signal: Signal, codec: str, kbps: float, loss: float = 0) -> Signal:
        chain = self._chain(signal)
        Transmission(codec, kbps, level_dbov=0, loss=loss, frames_per_packet=2).apply(chain)
        return chain.signal

    def echo(self, source: Signal, path: EchoPath) -> Signal:
        rng, rate_hz = self._rng, self.rate_hz
        # A hybrid rings for a millisecond or so. A loudspeaker adds the reflections of its room.
        time_s = np.arange(rate_hz // 4 if path.kind == "acoustic" else rate_hz // 250) / rate_hz
        response = 0.5 * rng.standard_normal(len(time_s)) * np.exp(-time_s / 0.0006)
        if path.kind == "acoustic":
            tail = rng.standard_normal(len(time_s)) * np.exp(-6.9 * time_s / rng.uniform(0.1, 0.35))
            response += tail / np.linalg.norm(tail) * amplitude(rng.uniform(-12, -2))
        response[0] = 1
        echo = sp.oaconvolve(source, response.astype(np.float32))[: len(source)]
        if path.kind == "coded":
            codec = ("gsm", 13) if rate_hz == NARROW_HZ else ("opus", 12)
            echo = self._coded(unit_power(echo) * amplitude(-30), *codec)
        echo = unit_power(echo) * np.sqrt(np.mean(np.square(source))) * amplitude(-path.loss_db)
        return np.pad(echo, (round(path.delay_ms * rate_hz / 1000), 0))[: len(source)]

    def send(self, signal: Signal, line: Line, noise_power: float) -> Signal:
        """The signal as it is recorded. `noise_power` is that of the talker's surroundings."""
        received = self._coded(signal, line.codec, line.kbps, line.loss)
        if line.suppression == "none":
            return received
        packet = self.rate_hz // PACKETS_PER_S
        powers = np.square(signal).reshape(-1, packet).mean(axis=1)
        is_loud = powers > noise_power * amplitude(VOICE_OVER_NOISE_DB) ** 2
        hangover = line.hangover_ms * PACKETS_PER_S // 1000
        is_sent = ndimage.maximum_filter1d(is_loud, hangover + 1, origin=hangover // 2)
        fill: Signal | float = idle_level(line)
        if line.suppression == "comfort":
            gain = noise_power**0.5 * amplitude(self._rng.uniform(-6, 1))
            fill = self.noise("hoth", len(signal)) * gain
        return np.where(is_sent.repeat(packet), received, fill).astype(np.float32)


def idle_level(line: Line) -> float:
    """A-law has no code for zero."""
    return 8 / 32768 if line.codec == "alaw" else 0.0
