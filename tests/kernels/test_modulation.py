import numpy as np
import pytest
from scipy import signal as sp

from voxgauge import _core, dsp

CORNER_HZ = 228.83


def erb(hz):
    return hz / 9.26449 + 24.7


def oracle(x, rate, bands_hz, filters_hz):
    """FIR gammatones, Hilbert envelopes and modulation filters, all at the full rate."""
    t = np.arange(rate // 8) / rate
    size, hop = rate * 256 // 1000, rate * 64 // 1000
    window = np.hamming(size)

    def framed(y):
        return np.lib.stride_tricks.sliding_window_view(y, size)[::hop] * window

    energy, steady = [], []
    for hz in bands_hz:
        response = t**3 * np.exp(-2 * np.pi * 1.019 * erb(hz) * t) * np.cos(2 * np.pi * hz * t)
        response /= abs(response @ np.exp(2j * np.pi * hz * t))
        envelope = np.abs(sp.hilbert(sp.fftconvolve(x, response)))[: len(x)]
        steady.append((framed(envelope).sum(axis=1) / window.sum()) ** 2)
        for w in np.tan(np.pi * np.asarray(filters_hz) / rate):
            y = sp.lfilter(
                [w / 2, 0, -w / 2], [1 + w / 2 + w * w, 2 * w * w - 2, 1 - w / 2 + w * w], envelope
            )
            energy.append(np.sum(framed(y) ** 2, axis=1) / np.sum(window**2))
    return np.reshape(energy, (23, 8, -1)).transpose(2, 0, 1), np.transpose(steady)


def test_the_spectrum_matches_scipy(speech, with_noise):
    x = with_noise(dsp.resample(speech[:48000], 16000, 8000), 30)
    got = dsp.modulation_spectrum(x, 8000)
    energy, steady = oracle(x, 8000, got.bands_hz, got.modulations_hz)
    assert np.percentile(np.abs(10 * np.log10(got.steady / steady)), 99) < 0.3
    errors_db = np.abs(10 * np.log10(got.energy / energy))
    assert np.percentile(errors_db[..., :6], 95) < 0.5
    assert np.percentile(errors_db, 95) < 1


def test_the_centres_are_aniques():
    got = dsp.modulation_spectrum(np.zeros(100), 8000)
    assert got.energy.shape == (0, 23, 8)
    np.testing.assert_allclose(got.bands_hz[[0, 1, 11, 22]], [125, 165, 920, 3500], atol=0.6)
    np.testing.assert_allclose(got.modulations_hz[[0, 4, 7]], [4, 28.98, 128], atol=0.01)


@pytest.mark.parametrize("index", [0, 3, 5])
def test_a_modulated_tone_lands_in_its_bands(index):
    t, hz = np.arange(32000) / 8000, _core.ANIQUE_FILTERS_HZ[index]
    x = 0.2 * (1 + 0.5 * np.sin(2 * np.pi * hz * t)) * np.sin(2 * np.pi * 1955 * t)
    got = dsp.modulation_spectrum(x, 8000)
    energy = got.energy[20:].mean(axis=0)
    assert np.unravel_index(energy.argmax(), energy.shape) == (17, index)
    assert energy.max() == pytest.approx(0.1**2 / 2, rel=0.2)
    assert got.steady[20:, 17].mean() == pytest.approx(0.2**2, rel=0.03)


@pytest.mark.parametrize("rate", [8000, 16000])
@pytest.mark.parametrize("normalised", [False, True])
def test_srmr_matches_scipy(speech, rate, normalised):
    x = dsp.resample(speech[:48000], 16000, rate)
    low, high = 125 + CORNER_HZ, rate / 2 + CORNER_HZ
    bands_hz = low * (high / low) ** (np.arange(23) / 23) - CORNER_HZ
    filters_hz = np.geomspace(4, 30 if normalised else 128, 8)
    energy, _ = oracle(x, rate, bands_hz, filters_hz)
    if normalised:
        peak = energy.mean(axis=1).max()
        energy = np.clip(energy, peak / 1000, peak)
    energy = energy.mean(axis=0)
    top = np.argmax(np.cumsum(energy.sum(axis=1)) > 0.9 * energy.sum())
    last = max(5, np.sum(0.75 * filters_hz < erb(bands_hz[top])))
    expected = energy[:, :4].sum() / energy[:, 4:last].sum()
    assert dsp.srmr(x, rate, normalised=normalised) == pytest.approx(expected, rel=0.05)


def test_reverberation_lowers_srmr(speech):
    def ratio(seconds):
        t = np.arange(16000) / 16000
        room = np.random.default_rng(0).standard_normal(16000) * np.exp(-6.9 * t / seconds)
        return dsp.srmr(sp.fftconvolve(speech, room / np.linalg.norm(room)), 16000)

    assert dsp.srmr(speech, 16000) > ratio(0.4) > ratio(1.2)


def test_srmr_of_nothing_is_none(speech):
    assert dsp.srmr(np.zeros(16000), 16000) is None
    assert dsp.srmr(speech[10000:12000], 16000) is None
