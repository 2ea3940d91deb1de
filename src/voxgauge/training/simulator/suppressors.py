"""The noise suppressors of real products: RNNoise and WebRTC's."""

from dataclasses import dataclass

import numpy as np

from voxgauge import _core
from voxgauge.training.simulator.chain import Chain, Step
from voxgauge.training.simulator.packages import package, rnnoise
from voxgauge.training.simulator.signals import (
    FRAMES_PER_S,
    FULL_HZ,
    FULL_SCALE,
    LEVEL_DBOV,
    WIDE_HZ,
    Signal,
    amplitude,
)

_GAIN = FULL_SCALE * amplitude(LEVEL_DBOV)
_FLUSH_FRAMES = 3
RNNOISE_DELAY = 960  # Samples at 48 kHz.
WEBRTC_DELAY = 96  # Samples at 16 kHz.


def _frames(chain: Chain, rate_hz: int, lead_frames: int) -> Signal:
    """The call in 10 ms rows at 16-bit scale, after its own last `lead_frames` frames, from which
    a suppressor learns the noise, and before silence, which flushes its delay."""
    rows = _core.resample(chain.signal, chain.rate_hz, rate_hz).reshape(chain.frame_count, -1)
    lead = rows[max(0, len(rows) - lead_frames) :]
    silence = np.zeros((_FLUSH_FRAMES, rows.shape[1]), np.float32)
    return np.asarray(np.concatenate([lead, rows, silence]) * _GAIN)


def _restored(rows: Signal, rate_hz: int, delay: int, chain: Chain) -> Signal:
    """The inverse of `_frames`, for rows that a suppressor delayed."""
    size = chain.frame_count * rate_hz // FRAMES_PER_S
    start = rows.size - _FLUSH_FRAMES * rows.shape[1] - size + delay
    return _core.resample(rows.ravel()[start : start + size] / _GAIN, rate_hz, chain.rate_hz)


@dataclass(frozen=True)
class Rnnoise(Step):
    """Xiph's recurrent network, with its input mixed back in `depth_db` down."""

    depth_db: float

    def apply(self, chain: Chain) -> None:
        lib, rows = rnnoise(), _frames(chain, FULL_HZ, 20)
        state = lib.rnnoise_create(None)
        for row in rows:
            lib.rnnoise_process_frame(state, row.ctypes.data, row.ctypes.data)
        lib.rnnoise_destroy(state)
        cleaned = _restored(rows, FULL_HZ, RNNOISE_DELAY, chain)
        chain.signal = cleaned + np.float32(amplitude(-self.depth_db)) * (chain.signal - cleaned)


@dataclass(frozen=True)
class WebrtcSuppressor(Step):
    """The suppressor of browsers, at 16 kHz. Levels 1 to 4 take off up to 6, 12, 18 and 21 dB."""

    level: int

    def apply(self, chain: Chain) -> None:
        no_gain_control = 0
        processor = package("webrtc_noise_gain").AudioProcessor(no_gain_control, self.level)
        pcm = np.clip(_frames(chain, WIDE_HZ, 300), -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
        cleaned = b"".join(processor.Process10ms(row.tobytes()).audio for row in pcm)
        rows = np.frombuffer(cleaned, np.int16).reshape(pcm.shape).astype(np.float32)
        chain.signal = _restored(rows, WIDE_HZ, WEBRTC_DELAY, chain)
