import io

import numpy as np
import pytest
import soundfile
import soxr
from scipy import signal as sp

import voxgauge
from voxgauge import dsp


def measures(signal, rate=16000, **options):
    return voxgauge.score(signal, rate, **options).measures


@pytest.mark.parametrize("snr_db", [5, 15, 25, 35])
def test_snr_and_noise_level_are_those_that_were_mixed(speech, snr_db):
    noise_dbov = dsp.speech_level(speech, 16000).speech_level_dbov - snr_db
    noise = np.random.default_rng(0).normal(0, 10 ** (noise_dbov / 20), len(speech))
    found = measures(speech + noise)
    assert found.snr_db == pytest.approx(snr_db, abs=2)
    assert found.noise_level_dbov == pytest.approx(noise_dbov, abs=2)


@pytest.mark.parametrize("top_hz", [2000, 3400, 5500])
@pytest.mark.parametrize("method", ["neural", "hmm"])
def test_bandwidth_is_where_the_filter_cuts(speech, top_hz, method):
    filtered = sp.oaconvolve(speech, sp.firwin(501, top_hz, fs=16000), "same")
    assert measures(filtered, method=method).bandwidth_hz == pytest.approx(top_hz, abs=400)


@pytest.mark.parametrize("subtype", ["PCM_16", "ALAW", "ULAW"])
@pytest.mark.parametrize("gain", [3, 10])
def test_the_clipped_share_is_counted_at_any_full_scale(speech, subtype, gain):
    narrow = dsp.resample(speech, 16000, 8000)
    narrow *= 0.9 / np.abs(narrow).max()

    def coded(signal):
        file = io.BytesIO()
        soundfile.write(file, signal.clip(-1, 1), 8000, subtype, format="WAV")
        return voxgauge.score(io.BytesIO(file.getvalue()))

    result = coded(narrow * gain)
    assert result.measures.clipped_share == pytest.approx(np.mean(abs(narrow * gain) > 1), rel=0.2)
    assert "clipping" in {event.kind for event in result.events}
    assert coded(narrow).measures.clipped_share == 0


def test_clipping_is_found_after_a_change_of_gain_and_rate(speech):
    limit = 0.25 * np.abs(speech).max()
    heard = soxr.resample(0.1 * speech.clip(-limit, limit), 16000, 44100)
    truth = np.mean(np.abs(speech) > limit)
    assert measures(heard, 44100).clipped_share == pytest.approx(truth, rel=0.4)


def test_srmr_is_measured_on_request(speech):
    assert measures(speech).srmr is None
    assert measures(speech, srmr=True).srmr == pytest.approx(dsp.srmr(speech, 16000), rel=1e-3)


@pytest.mark.parametrize(("level_dbov", "words"), [(-52, "too quiet"), (-26, ""), (-8, "too loud")])
def test_speech_far_too_quiet_or_loud_is_flagged(speech, level_dbov, words):
    gain_db = level_dbov - dsp.speech_level(speech, 16000).speech_level_dbov
    result = voxgauge.score(speech * 10 ** (gain_db / 20), 16000)
    assert result.status == "ok"
    assert words in result.message
    assert bool(result.flags) == bool(words)


def test_a_party_who_is_never_heard_is_flagged(speech):
    hiss = np.random.default_rng(0).normal(0, 1e-3, len(speech))
    result = voxgauge.score(np.stack([speech, hiss], axis=1), 16000)
    assert (result.status, result.message) == ("ok", "one-way audio: channel 1 is never heard")
    assert not voxgauge.score(np.stack([speech, speech], axis=1), 16000).flags
    assert not voxgauge.score(np.stack([hiss, hiss], axis=1), 16000).flags
