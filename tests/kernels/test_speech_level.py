import numpy as np
import pytest
from scipy import ndimage
from scipy import signal as sp

from voxgauge import _core


def smoothed(x, rate):
    g = np.exp(-1 / (0.03 * rate))
    return sp.lfilter([1 - g], [1, -g], sp.lfilter([1 - g], [1, -g], np.abs(x)))


def p56(x, rate):
    """Method B sample by sample, with the Recommendation's fixed thresholds."""
    envelope = smoothed(x, rate)
    hangover = round(0.2 * rate)
    held = ndimage.maximum_filter1d(envelope, hangover + 1, origin=hangover // 2, mode="constant")
    thresholds = [c for c in 2.0 ** np.arange(-1, -16, -1) if (held >= c).any()]
    levels = np.array([10 * np.log10(np.sum(x**2) / np.sum(held >= c)) for c in thresholds])
    level = np.interp(15.9, levels - 20 * np.log10(thresholds), levels)
    return level, np.mean(x**2) / 10 ** (level / 10)


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
@pytest.mark.parametrize("pause_s", [0, 6])
@pytest.mark.parametrize("snr_db", [10, 25, 60])
def test_matches_the_recommendation(speech, with_noise, rate, pause_s, snr_db):
    x = with_noise(np.pad(sp.resample_poly(speech, rate, 16000), (0, pause_s * rate)), snr_db)
    if snr_db < 20:  # With noise at the margin, P.56 itself depends on where its thresholds fall.
        x = x * 0.125 / smoothed(x, rate).max()
    level, activity = p56(x.astype(float), rate)
    got = _core.speech_level(x, rate)
    assert got.dbov == pytest.approx(level, abs=0.1)
    assert got.activity == pytest.approx(activity, abs=0.02)


def test_a_full_scale_sine_is_three_decibels_down():
    assert _core.speech_level(np.sin(np.arange(160000)), 8000).dbov == pytest.approx(
        -3.01, abs=0.02
    )


@pytest.mark.parametrize("gain_db", [-63, -7, 13])
def test_the_level_follows_gain_exactly_and_ignores_dc(speech, gain_db):
    moved = _core.speech_level(speech * 10 ** (gain_db / 20) + 0.01, 16000)
    assert moved.dbov - _core.speech_level(speech, 16000).dbov == pytest.approx(gain_db, abs=0.001)


def test_normalising_removes_the_offset_and_the_level(speech):
    x = speech[:-3] + 0.1
    expected = (x - x.mean()) / 10 ** (_core.speech_level(x, 16000).dbov / 20)
    np.testing.assert_allclose(_core.normalise(x, 16000), expected, atol=1e-5)


@pytest.mark.parametrize("size", [0, 5, 8000])
def test_silence_has_no_level(size):
    level = _core.speech_level(np.zeros(size), 8000)
    assert (level.power, level.activity) == (0, 0)
