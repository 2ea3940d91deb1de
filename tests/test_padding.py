"""Digital silence around a clip changes nothing but its times."""

import numpy as np
import pytest

import voxgauge
from voxgauge.model import SHIPPED

RATE = 16000
PADDINGS = [(0, 5 * RATE), (9234, 777), (5 * RATE, 0), (13 * RATE + 91, 21 * RATE)]


@pytest.fixture(params=["clean", "noisy", "11 s with a mute", "15 s"])
def clip(request, speech, with_noise):
    if request.param == "clean":
        return speech
    seconds = {"noisy": 3.9, "11 s with a mute": 11.6, "15 s": 15.4}[request.param]
    noisy = with_noise(np.resize(speech, round(seconds * RATE)), 20)
    if "mute" in request.param:
        loudest = np.abs(speech).argmax()
        noisy[loudest : loudest + 1600] = 0
    return noisy


@pytest.mark.parametrize("method", [method for method in SHIPPED if method != "gan"])
def test_padding_leaves_the_result_alone(clip, method):
    plain = voxgauge.score(clip, RATE, method=method)
    assert bool(plain.events) == (len(clip) == round(11.6 * RATE))
    for before, after in PADDINGS:
        padded = voxgauge.score(np.pad(clip, (before, after)), RATE, method=method)
        assert padded.mos == pytest.approx(plain.mos, abs=0.01)
        assert padded.measures.snr_db == pytest.approx(plain.measures.snr_db, abs=0.3)
        assert [c.name for c in padded.causes] == [c.name for c in plain.causes]
        assert [e.kind for e in padded.events] == [e.kind for e in plain.events]
        starts_s = [e.start_s - before / RATE for e in padded.events]
        assert starts_s == pytest.approx([e.start_s for e in plain.events], abs=0.002)
        assert padded.duration_s == (before + len(clip) + after) / RATE


def test_idle_a_law_is_silence_too(speech, with_noise):
    clip = with_noise(speech[:60000], 20)
    idle = np.pad(clip, 40000, constant_values=8 / 32768)
    assert voxgauge.score(idle, RATE).mos == pytest.approx(voxgauge.score(clip, RATE).mos, abs=0.02)


def test_snr_and_bandwidth_have_no_cliff_where_a_window_splits(speech, with_noise):
    signal = np.r_[np.resize(with_noise(speech, 45), 8 * RATE), with_noise(speech, 12)]
    one, two = (voxgauge.score(signal[:size], RATE) for size in (12 * RATE - 160, 12 * RATE))
    assert (len(one.windows), len(two.windows)) == (1, 2)
    assert one.measures.snr_db == pytest.approx(two.measures.snr_db, abs=0.5)
    assert one.measures.snr_db < 25
    assert one.measures.bandwidth_hz == two.measures.bandwidth_hz


@pytest.mark.parametrize("method", ["neural", "hmm"])
def test_zeros_after_resampled_audio_change_nothing(speech, with_noise, method):
    clip = with_noise(voxgauge.dsp.resample(speech, RATE, 44100), 20)[:-270]
    plain = voxgauge.score(clip, 44100, method=method).mos
    for seconds in 1, 10:
        padded = voxgauge.score(np.pad(clip, (0, seconds * 44100)), 44100, method=method)
        assert padded.mos == pytest.approx(plain, abs=0.002)


def test_a_clip_with_no_silence_at_its_ends_scores_as_it_always_has(speech, with_noise):
    """The expected scores are those of 0.1.0."""
    paused = with_noise(speech[6400:-6400], 40)
    quiet = np.convolve(speech[6400:-6400] == 0, np.ones(4000), "valid").argmax()
    paused[quiet : quiet + 4000] = 0
    late = with_noise(speech[:60020], 25)
    late[:30] = 0
    scores = [voxgauge.score(clip, RATE).mos for clip in (paused, late)]
    assert scores == pytest.approx([3.8649, 3.0641], abs=0.002)
