"""What a receiver does between the network and the ear: it buffers packets, and fills pauses."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from voxgauge.training.simulator import spectra
from voxgauge.training.simulator.chain import Chain, Step
from voxgauge.training.simulator.signals import (
    FRAMES_PER_S,
    FULL_SCALE,
    LEVEL_DBOV,
    Signal,
    amplitude,
    power_db,
)

PACKET_MS = 20
JOIN_MS = 4
# Concealment is at full level for 10 ms, and silent after 80.
CONCEALMENT_MS = (10, 80)
# An adaptive buffer drops whole packets once it is this far behind its target.
FLUSH_MS = 150
# How fast an adaptive buffer forgets a late packet, in milliseconds of target for each packet.
FORGETTING_MS = 1.5
# A-law has no zero: its idle byte decodes to this.
IDLE_SAMPLE = 8
# A sender's voice detector sees this far ahead, which keeps weak first sounds.
LOOK_AHEAD_FRAMES = 12


@dataclass(frozen=True)
class SilenceSuppression(Step):
    """Pauses are not sent, and the receiver plays `zeros`, `idle` bytes or `comfort` noise.

    The voice detector is a good one, so unlike `Gate` it cuts no speech.
    """

    fill: str
    hangover_ms: float

    def apply(self, chain: Chain) -> None:
        hangover = round(self.hangover_ms * FRAMES_PER_S / 1000)
        reach = np.convolve(chain.marks["speech"], np.ones(LOOK_AHEAD_FRAMES + hangover + 1))
        unsent = reach[LOOK_AHEAD_FRAMES : LOOK_AHEAD_FRAMES + chain.frame_count] == 0
        if not unsent.any():
            return
        samples = unsent.repeat(chain.frame_size)
        signal = chain.signal.copy()
        if self.fill == "comfort":
            signal[samples] = self._comfort_noise(signal[samples], chain)
        else:
            value = {"zeros": 0, "idle": IDLE_SAMPLE}[self.fill]
            signal[samples] = value / (FULL_SCALE * amplitude(LEVEL_DBOV))
        chain.signal = signal
        chain.marks["suppressed"] |= unsent

    @staticmethod
    def _comfort_noise(pauses: Signal, chain: Chain) -> Signal:
        """Noise with roughly the level and the spectral envelope of the pauses."""
        size = 2 * chain.frame_size
        power = np.median(np.abs(spectra.analyse(pauses, size)) ** 2, axis=0)
        envelope_db = ndimage.gaussian_filter1d(10 * np.log10(power + 1e-12), 3)
        hz = np.maximum(np.fft.rfftfreq(size, 1 / chain.rate_hz), 1)
        white = chain.rng.standard_normal(len(pauses), np.float32)
        noise = spectra.shape(white, chain.rate_hz, hz, envelope_db)
        gain_db = power_db(pauses) - power_db(noise) + chain.rng.uniform(-6, 1)
        return noise * np.float32(amplitude(gain_db))


class _Player:
    """Builds the played signal piece by piece, with the input sample that each one stands for."""

    def __init__(self, chain: Chain) -> None:
        self._input, self._ms = chain.signal, chain.rate_hz // 1000
        size = len(chain.signal)
        self.output = np.zeros(size, np.float32)
        self.places = np.zeros(size, np.int64)
        self.marks = {name: np.zeros(size, np.bool_) for name in ("erased", "skipped", "warped")}
        self.read = self.written = 0
        self._concealed = 0  # Samples since the last real one.
        self._cycle = np.zeros(1, np.float32)
        self._tail: Signal | None = None  # How the last piece would have gone on.

    @property
    def behind_ms(self) -> float:
        return (self.written - self.read) / self._ms

    def _write(self, piece: Signal, mark: str | None, reads: bool) -> None:
        span = slice(self.written, min(self.written + len(piece), len(self.output)))
        count = max(0, span.stop - span.start)
        self.output[span] = piece[:count]
        self.places[span] = self.read + np.arange(count) * reads
        if mark:
            self.marks[mark][span] = True
        self.written += len(piece)
        self.read += len(piece) * reads

    def _period(self) -> int:
        """The lag, of 2.5 to 15 ms, at which the last 15 ms that were played repeat best."""
        longest, shortest = 15 * self._ms, 5 * self._ms // 2
        past = self.output[max(0, self.written - 2 * longest) : self.written]
        if len(past) < 2 * longest:
            return min(longest, self.written)
        likeness = np.correlate(past[:-shortest], past[longest:])
        energy = np.convolve(past[:-shortest] ** 2, np.ones(longest, np.float32), "valid")
        return longest - int(np.argmax(likeness / np.sqrt(energy + 1e-9)))

    def play(self, mark: str | None = None) -> None:
        piece = self._input[self.read : self.read + PACKET_MS * self._ms].copy()
        if self._tail is not None:
            join = min(len(self._tail), len(piece))
            piece[:join] += np.linspace(1, 0, join) * (self._tail[:join] - piece[:join])
        self._tail, self._concealed = None, 0
        self._write(piece, mark, reads=True)

    def conceal(self, ms: int, *, in_place: bool) -> None:
        """Repeats the last pitch period, in place of the input or while waiting for it."""
        if not self._concealed and self.written:
            self._cycle = self.output[self.written - self._period() : self.written].copy()
        size = ms * self._ms
        since = self._concealed + np.arange(size + JOIN_MS * self._ms)
        gain = np.interp(since / self._ms, CONCEALMENT_MS, (1, 0))
        made = (self._cycle[since % len(self._cycle)] * gain).astype(np.float32)
        self._write(made[:size], "erased", reads=in_place)
        self._tail, self._concealed = made[size:], self._concealed + size

    def _jump(self, samples: int, mark: str) -> None:
        self._tail = self._input[self.read : self.read + JOIN_MS * self._ms]
        self.read += samples
        self.marks[mark][self.written] = True
        self.play()

    def warp(self, *, shrink: bool) -> None:
        """Plays a packet with one pitch period fewer, or one more."""
        period = min(self._period(), self.written - self.read if shrink else self.read)
        self._jump(period if shrink else -period, "warped")

    def skip(self, ms: int) -> None:
        self._jump(ms * self._ms, "skipped")


@dataclass(frozen=True)
class JitterBuffer(Step):
    """Packets are delayed by about `jitter_ms`, and at times held up by about `spike_ms`.

    A fixed buffer conceals each packet that is later than `buffer_ms`. An adaptive one waits for
    it, concealing meanwhile. It then stretches speech to stay ahead of such delays, and once they
    have passed it catches up by shrinking speech or by dropping packets.
    """

    jitter_ms: float
    spikes_per_s: float
    spike_ms: float
    buffer_ms: float
    adaptive: bool

    def _delays_ms(self, count: int, rng: np.random.Generator) -> NDArray[np.float64]:
        delays = rng.gamma(2, self.jitter_ms / 2, count)
        spikes = rng.random(count) < self.spikes_per_s * PACKET_MS / 1000
        delays += spikes * self.spike_ms * rng.uniform(0.5, 1.5, count)
        # Packets queue behind one that is held up, and arrive together with it.
        sent = PACKET_MS * np.arange(count)
        return np.asarray(np.maximum.accumulate(sent + delays) - sent)

    def apply(self, chain: Chain) -> None:
        size, packet = len(chain.signal), PACKET_MS * chain.rate_hz // 1000
        lateness_ms = self._delays_ms(size // packet + 1, chain.rng) - self.buffer_ms
        player, target_ms, may_warp = _Player(chain), 0.0, False
        while player.written < size:
            late_ms = lateness_ms[player.read // packet]
            target_ms = max(target_ms - FORGETTING_MS, min(late_ms + 20, FLUSH_MS), 0)
            excess_ms = player.behind_ms - target_ms
            if late_ms > player.behind_ms:
                player.conceal(10 if self.adaptive else PACKET_MS, in_place=not self.adaptive)
                may_warp = False
            elif self.adaptive and may_warp and abs(excess_ms) > 15:
                if excess_ms > FLUSH_MS:
                    player.skip(int(excess_ms) // PACKET_MS * PACKET_MS)
                else:
                    player.warp(shrink=excess_ms > 0)
                may_warp = False
            else:
                player.play()
                may_warp = True
        middles = chain.frames(player.places)[:, chain.frame_size // 2]
        chain.retime(player.output, np.minimum(middles // chain.frame_size, chain.frame_count - 1))
        for name, samples in player.marks.items():
            chain.mark(name, samples)
