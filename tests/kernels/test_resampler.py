import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

import voxgauge
from voxgauge import _core

RATES = [8000, 11025, 16001, 22050, 44100, 44101, 48000, 96000, 191999, 192000]


def sine(hz, rate, seconds=0.25):
    return np.sin(2 * np.pi * hz * np.arange(int(np.ceil(rate * seconds))) / rate)


def middle(signal):
    return signal[400:3600]


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("share_of_band", [0.02, 0.5, 0.89])
def test_a_sine_comes_out_as_the_same_sine(rate, share_of_band):
    hz = share_of_band * min(rate, 16000) / 2
    got = _core.resample(sine(hz, rate), rate, 16000)
    np.testing.assert_allclose(middle(got), middle(sine(hz, 16000)), atol=3e-4)


@pytest.mark.parametrize("rate", [22050, 44100, 44101, 48000, 192000])
@pytest.mark.parametrize("hz", [8850, 10900])
def test_nothing_folds_into_the_passband(rate, hz):
    assert np.abs(middle(_core.resample(sine(hz, rate), rate, 16000))).max() < 10 ** (-79 / 20)


@pytest.mark.parametrize("rate", [8000, 44100, 48000])
def test_matches_soxr_on_speech(speech, rate):
    signal = soxr.resample(soxr.resample(speech, 16000, 7000), 7000, rate)
    ours, theirs = _core.resample(signal, rate, 16000), soxr.resample(signal, rate, 16000, "VHQ")
    np.testing.assert_allclose(ours[: len(theirs)], theirs, atol=1e-4)


@given(st.integers(8000, 192000), st.integers(0, 9000))
def test_the_length_is_the_duration_rounded_up(rate, size):
    assert len(_core.resample(np.ones(size), rate, 16000)) == -(-size * 16000 // rate)


@pytest.mark.parametrize("rate", [0, -8000, 7999, 192001])
def test_rates_outside_the_range_are_refused(rate):
    with pytest.raises(voxgauge.AudioError, match=f"{rate} Hz"):
        _core.resample(np.ones(10), rate, 16000)
