import numpy as np
import pytest
from scipy import linalg
from scipy import signal as sp

import voxgauge
from voxgauge import _core, dsp


def hamming(size):
    return 0.54 - 0.46 * np.cos(2 * np.pi * (np.arange(size) + 0.5) / size)


def predictor(frame, order, correction=1 + 1e-6):
    windowed = frame * hamming(len(frame))
    r = np.correlate(windowed, windowed, "full")[len(frame) - 1 :][: order + 1]
    r[0] *= correction
    return np.r_[1, -linalg.solve_toeplitz(r[:-1], r[1:])]


@pytest.mark.parametrize("order", [1, 10, 16, 21])
def test_lpc_solves_the_normal_equations(speech, with_noise, order):
    frames = with_noise(speech, 20)[10000:22000].reshape(4, 10, 300)
    expected = np.apply_along_axis(predictor, -1, frames, order)
    np.testing.assert_allclose(dsp.lpc(frames, order), expected, atol=5e-3)


def test_a_synthetic_vowel_gives_back_its_tubes():
    areas = np.array([0.6, 0.5, 0.9, 2, 3.5, 4, 3, 2.2])
    behind = np.r_[1, areas[:-1]]
    a = np.ones(1)
    for reflection in ((areas - behind) / (areas + behind))[::-1]:
        a = np.r_[a, 0] - reflection * np.r_[0, a[::-1]]
    vowel = sp.lfilter([0.1], a, np.arange(4000) % 200 == 0)
    np.testing.assert_allclose(dsp.tube_areas(vowel), areas, rtol=0.02)


def test_silence_is_a_uniform_tube():
    np.testing.assert_array_equal(dsp.tube_areas(np.zeros(200)), np.ones(8))


def test_line_spectral_frequencies_are_the_roots_of_the_two_polynomials():
    poles = 0.9 * np.exp(1j * np.array([0.4, 0.9, 1.4, 2.0, 2.6]))
    noise = np.random.default_rng(0).standard_normal(8000)
    signal = sp.lfilter([0.01], np.poly([*poles, *poles.conj()]).real, noise)
    got = _core.line_spectra(signal)
    filtered = sp.sosfilt(
        sp.butter(4, 100, "highpass", fs=8000, output="sos"), signal - signal.mean()
    )
    for t in range(10, 190, 10):
        a = np.r_[predictor(filtered[40 * t - 100 :][:240], 10, 1.0001), 0]
        angles = np.angle([*np.roots(a + a[::-1]), *np.roots(a - a[::-1])])
        expected = np.sort(angles[(angles > 1e-6) & (angles < np.pi - 1e-6)])
        np.testing.assert_allclose(got[t], expected, atol=2e-3)


@pytest.mark.parametrize(
    ("frames", "order", "words"),
    [
        (np.zeros(99), 0, "order"),
        (np.zeros(99), 65, "order"),
        (np.zeros(5), 8, "over 8"),
        ([np.nan] * 99, 8, "NaN"),
    ],
)
def test_bad_input_names_its_cause(frames, order, words):
    with pytest.raises(voxgauge.Error, match=words):
        dsp.lpc(frames, order)
