import numpy as np
import pytest
from scipy import linalg
from scipy import signal as sp

import voxgauge
from voxgauge import _core

FLOOR = 1e-6
BANDS = [(1, 2), (2, 3), (3, 10), (10, 50), (60, 61), (61, 200), (200, 256)]
EDGES = np.ravel(BANDS).tolist()


@pytest.fixture(scope="module")
def window(speech):
    return _core.normalise(speech[4000:30011], 16000)


@pytest.mark.parametrize("lengths", [[512], [512, 160]])
def test_spectra_match_numpy(window, lengths):
    got = _core.Spectra(160, lengths, EDGES, FLOOR)(window, 16000)
    padded = np.pad(window.astype(float), 512)
    frames = np.array([padded[t * 160 + 336 :][:512] for t in range(len(window) // 160)])
    for plane, length in enumerate(lengths):
        hann = np.pad(np.sin(np.pi * (np.arange(length) + 0.5) / length) ** 2, (512 - length) // 2)
        power = np.abs(np.fft.rfft(frames * hann)) ** 2 / np.sum(hann**2)
        bands = np.array([power[:, a:b].mean(axis=1) for a, b in BANDS]).T
        np.testing.assert_allclose(got[..., plane], np.log(bands + FLOOR), atol=5e-3)


def test_audio_at_8_khz_gives_what_it_would_at_16(window):
    narrow = _core.resample(window, 16000, 8000, 0.9)
    wide = _core.resample(narrow, 8000, 16000)
    spectra = _core.Spectra(160, [512, 160], [2, 3, 3, 10, 60, 61, 100, 110, 152, 200], 1e-4)
    assert np.abs(spectra(narrow, 8000) - spectra(wide, 16000)).mean() < 0.02
    differences = _core.excitation(narrow, 8000, FLOOR) - _core.excitation(wide, 16000, FLOOR)
    assert np.abs(differences).mean() < 0.02


def describe(x, at):
    hop = x[at : at + 80]
    around = x[at - 40 : at + 120]
    kurtosis = (np.mean(around**4) + 3 * FLOOR**2) / (np.mean(around**2) + FLOOR) ** 2
    slack = 1e-4 * np.sum(x[at - 160 : at + 80] ** 2) + 80 * FLOOR
    pasts = np.array([x[at - lag :][:80] for lag in range(17, 161)])
    r = pasts @ hop / np.sqrt((np.sum(pasts**2, axis=1) + slack) * (hop @ hop + slack))
    r *= np.sqrt(1 - 2e-5 * np.arange(17, 161))
    powers = np.mean(hop.reshape(4, 20) ** 2, axis=1) + FLOOR
    lag = 17 + r.argmax() if r.max() > 0 else 160
    return [*np.log(powers), np.log(kurtosis), -np.log(1.01 - max(r.max(), 0))], lag


def excitation(x, at):
    frame = x[at - 80 : at + 160] * (1 - ((2 * np.arange(240) + 1) / 240 - 1) ** 2)
    r = np.correlate(frame, frame, "full")[239:250]
    r[0] = 1.002 * r[0] + 240 * FLOOR
    a = np.r_[1, -linalg.solve_toeplitz(r[:-1], r[1:])]
    residual = sp.lfilter(a, 1, x)
    (of_waveform, lag), (of_residual, _) = describe(x, at), describe(residual, at)
    e = residual[at : at + 80]
    skew = abs(np.mean(e**3)) / (np.mean(e**2) + FLOOR) ** 1.5
    peak = np.abs(x[at : at + 80]).max() / np.abs(x).max()
    return [*of_waveform, *of_residual, np.log(lag), np.log(a @ r / r[0]), skew, peak]


def test_excitation_matches_scipy(window):
    got = _core.excitation(window, 16000, FLOOR)[:, 0]
    low_band = np.pad(_core.resample(window, 16000, 8000, 0.84).astype(float), 240)
    expected = [excitation(low_band, 240 + 80 * t) for t in range(len(window) // 160)]
    np.testing.assert_allclose(got, expected, atol=0.01)


@pytest.mark.parametrize("edges", [[], [5], [0, 4], [4, 4], [9, 3], [1, 257]])
def test_bands_outside_the_spectrum_are_refused(edges):
    with pytest.raises(voxgauge.UsageError, match="band edges"):
        _core.Spectra(160, [512], edges, FLOOR)
