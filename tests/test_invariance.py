"""What must not move a score."""

import numpy as np
import pytest
import soundfile
import soxr
from scipy import signal as sp

import voxgauge

RESAMPLERS = {"soxr": soxr.resample, "scipy": lambda x, old, new: sp.resample_poly(x, new, old)}


@pytest.fixture(params=["wideband", "noisy", "telephone", "noisy telephone"])
def clip(request, speech, with_noise):
    rate = 8000 if "telephone" in request.param else 16000
    signal = soxr.resample(speech, 16000, rate)
    return (with_noise(signal, 20) if "noisy" in request.param else signal), rate


def mos(*arguments, **options):
    return voxgauge.score(*arguments, **options).mos


@pytest.mark.parametrize("gain_db", [-15, 15])
def test_gain_of_floats(clip, gain_db):
    signal, rate = clip
    assert mos(signal * 10 ** (gain_db / 20), rate) == pytest.approx(mos(signal, rate), abs=0.001)


def test_gain_with_rounding_to_16_bits(clip):
    signal, rate = clip
    loud = signal / np.abs(signal).max() * 32767
    scores = [mos(np.rint(loud * 10 ** (db / 20)).astype(np.int16), rate) for db in (0, -15)]
    assert np.ptp(scores) < 0.05


@pytest.mark.parametrize("container_rate", [16000, 22050, 44100, 48000, 192000])
@pytest.mark.parametrize("resampler", RESAMPLERS)
def test_container_rate(clip, container_rate, resampler):
    signal, rate = clip
    higher = RESAMPLERS[resampler](signal, rate, container_rate)
    assert mos(higher, container_rate) == pytest.approx(mos(signal, rate), abs=0.05)


def test_container_rate_of_recorded_speech(data):
    for path in sorted((data / "rated/tcd_voip/audio").iterdir())[::8]:
        signal, rate = soundfile.read(path)
        assert mos(soxr.resample(signal, rate, 48000), 48000) == pytest.approx(mos(path), abs=0.05)
    for path in sorted((data / "noizeus").glob("*/*"))[::24]:
        signal, rate = soundfile.read(path)
        assert mos(soxr.resample(signal, rate, 48000), 48000) == pytest.approx(mos(path), abs=0.05)


def test_polarity_and_dc(clip):
    signal, rate = clip
    assert mos(-signal, rate) == mos(signal, rate)
    assert mos(signal + 0.002, rate) == pytest.approx(mos(signal, rate), abs=0.05)


def test_sample_type_and_memory_layout(speech):
    pcm = np.rint(speech * 32768).astype(np.int16)
    forms = [
        pcm,
        pcm.astype(">i2"),
        pcm.astype(np.int32) << 16,
        np.frombuffer(b"\0" + pcm.tobytes(), np.int16, offset=1),
        speech.astype(np.float64),
        speech.tolist(),
        speech[:, None],
        speech[::-1].copy()[::-1],
        np.stack([speech, 0 * speech], axis=1)[:, 0],
    ]
    assert {mos(form, 16000) for form in forms} == {mos(speech, 16000)}


def test_eight_bit_samples_are_centred_by_their_type(speech):
    signed = np.rint(speech * 128).astype(np.int8)
    unsigned = (signed.astype(int) + 128).astype(np.uint8)
    assert voxgauge.score(unsigned, 16000) == voxgauge.score(signed, 16000)
    assert mos(signed, 16000) == mos(signed / 128, 16000)
