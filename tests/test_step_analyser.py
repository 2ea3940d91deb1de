"""The step analyser, whose output everything that is said of a call is built from."""

import numpy as np
import pytest

from voxgauge import _core, dsp

POWER, SPEECH, TONE, HIGH_BAND = 0, 1, 2, slice(6, 22)


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 48000])
def test_steps_do_not_depend_on_how_they_are_batched(speech, with_noise, rate):
    signal = with_noise(dsp.resample(speech[:70001], 16000, rate), 30)
    expected = _core.analyse_steps(signal, rate)
    assert len(expected) == 110
    for batch in 1, 7:
        np.testing.assert_array_equal(_core.analyse_steps(signal, rate, batch=batch), expected)


def test_zeros_after_a_stream_change_none_of_its_steps(speech, with_noise):
    signal = with_noise(speech[: 640 * 80], 20)
    padded = _core.analyse_steps(np.pad(signal, (0, 50000)), 16000)
    np.testing.assert_array_equal(padded[:80], _core.analyse_steps(signal, 16000))
    assert not padded[80:, POWER].any()


def test_gain_and_offset_do_not_move_the_screen(speech, with_noise):
    signal = with_noise(speech, 30)
    expected, moved = (_core.analyse_steps(x, 16000) for x in (signal, signal / 30 + 0.01))
    np.testing.assert_allclose(moved[:, SPEECH], expected[:, SPEECH], atol=0.3)
    np.testing.assert_allclose(moved[:, POWER] * 900, expected[:, POWER], rtol=0.01)


def test_the_screen_says_when_speech_gives_way_to_a_tone(speech):
    tone = 0.1 * np.sin(2 * np.pi * 425 / 16000 * np.arange(48000))
    steps = _core.analyse_steps(np.r_[speech[: 640 * 100], tone], 16000)
    assert (steps[15:100, SPEECH] > 0).mean() > 0.7
    assert np.flatnonzero(steps[:, TONE] > 0)[0] in range(99, 103)


@pytest.mark.parametrize(
    ("rate", "hz", "band"), [(24000, 9900, 2), (44100, 15100, 9), (192000, 19600, 15)]
)
def test_a_whistle_above_8_khz_is_measured_in_its_band(rate, hz, band):
    whistle = 0.1 * np.sin(2 * np.pi * hz / rate * np.arange(rate))
    powers = _core.analyse_steps(whistle, rate)[2:-2, HIGH_BAND].mean(axis=0)
    assert powers.argmax() == band
    assert powers.sum() == pytest.approx(0.005, rel=0.25)
