"""Measures the sound behind the speech. A recipe gives the power of what was added, but a listener
hears what is left of it after filters and suppressors, and hears some pitches more than others."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage
from scipy.signal import get_window

from voxgauge.training.simulator.chain import FRAMES_PER_S, Mask, Signal

_WINDOW_FRAMES = 3
_MOST_WINDOWS = 96  # More would cost time, and add little.
_LEAST_QUIET_SHARE = 0.25  # With fewer pauses than this, the weakest speech is measured too.
_FLOOR_FRAMES = 12  # The length of the quiet stretch that shows a recording's own background.
_TINY = 1e-12


def frame_powers(signal: Signal, rate_hz: int) -> Signal:
    frames = signal.reshape(-1, rate_hz // FRAMES_PER_S)
    return np.asarray(np.einsum("ij,ij->i", frames, frames) / frames.shape[1])


@cache
def _hearing(rate_hz: int) -> tuple[Signal, Signal]:
    """Each bin's frequency, and its weight: A-weighting, fading out where adults' hearing does."""
    hz = fft.rfftfreq(_WINDOW_FRAMES * rate_hz // FRAMES_PER_S, 1 / rate_hz)
    f2 = hz**2
    gain = 12194**2 * f2**2 / ((f2 + 20.6**2) * (f2 + 12194**2))
    weights = 1.585 * gain**2 / ((f2 + 107.7**2) * (f2 + 737.9**2)) / (1 + (hz / 14000) ** 16)
    return hz.astype(np.float32), weights.astype(np.float32)


@cache
def _window(size: int) -> Signal:
    return np.asarray(get_window("hann", size), np.float32)


def _spectrum(signal: Signal, rate_hz: int, frames: NDArray[np.integer]) -> Signal:
    """The mean power spectrum around some of these frames."""
    rows = signal.reshape(-1, rate_hz // FRAMES_PER_S)
    frames = frames[:: -(-len(frames) // _MOST_WINDOWS)]
    around = np.clip(frames[:, None] + np.arange(_WINDOW_FRAMES) - 1, 0, len(rows) - 1)
    windows = rows[around].reshape(len(frames), -1)
    spectra = fft.rfft(windows * _window(windows.shape[1]))
    return np.asarray(np.square(np.abs(spectra)).mean(axis=0))


def _ratio_db(power: float, other: float) -> float:
    return float(10 * np.log10((power + _TINY) / (max(other, 0) + _TINY)))


@dataclass(frozen=True)
class Background:
    signal: Signal
    reference: Signal
    """Aligned with the signal."""
    rate_hz: int
    speech: Mask
    intact: Mask
    """The frames in which nothing has replaced the signal, as a mute or comfort noise does."""

    @cached_property
    def _speech_spectrum(self) -> Signal:
        return _spectrum(self.reference, self.rate_hz, np.flatnonzero(self.speech))

    def _speech_over_db(self, spectrum: Signal) -> float:
        """The sound is A-weighted. Weighted speech tells how well it masks, and unweighted speech
        where the listener sets the volume, so the speech's level is taken halfway between."""
        _, weights = _hearing(self.rate_hz)
        speech = np.sqrt(self._speech_spectrum.sum() * (self._speech_spectrum @ weights))
        return _ratio_db(speech, float(spectrum @ weights))

    def _added_spectrum(self, during: Mask) -> Signal:
        usable = during & ndimage.minimum_filter1d(self.intact, _WINDOW_FRAMES)
        frames = np.flatnonzero(usable if usable.any() else during)
        powers = ndimage.maximum_filter1d(
            frame_powers(self.reference, self.rate_hz), _WINDOW_FRAMES
        )
        count = max(int(_LEAST_QUIET_SHARE * len(frames)) + 1, int((~self.speech[frames]).sum()))
        quiet = np.sort(frames[np.argsort(powers[frames], kind="stable")[:count]])
        heard, clean = (_spectrum(x, self.rate_hz, quiet) for x in (self.signal, self.reference))
        return heard - clean

    def snr_db(self, during: Mask) -> float:
        """The speech over what was added to it in these frames."""
        return self._speech_over_db(self._added_spectrum(during))

    def tone_snr_db(self, during: Mask, tone_hz: float) -> float:
        """The speech over what was added near one frequency, unweighted."""
        near = np.abs(_hearing(self.rate_hz)[0] - tone_hz) < 70 + 0.05 * tone_hz
        return _ratio_db(self._speech_spectrum.sum(), self._added_spectrum(during)[near].sum())

    def source_snr_db(self) -> float:
        """The speech over the clean recording's own background."""
        powers = ndimage.maximum_filter1d(frame_powers(self.reference, self.rate_hz), _FLOOR_FRAMES)
        quiet = np.argsort(powers, kind="stable")[:_FLOOR_FRAMES]
        return self._speech_over_db(_spectrum(self.reference, self.rate_hz, quiet))
