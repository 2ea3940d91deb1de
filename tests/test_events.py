import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import voxgauge
from voxgauge import dsp
from voxgauge.model import SHIPPED
from voxgauge.training.simulator.melody import melody
from voxgauge.training.simulator.signalling import CALL_PROGRESS, dtmf, fax

RATE = 16000


def spans(result, kind):
    return np.array([(e.start_s, e.end_s) for e in result.events if e.kind == kind]).reshape(-1, 2)


def loudest_s(speech):
    return np.convolve(speech**2, np.ones(800), "same").argmax() / RATE


def muted(signal, start_s, end_s):
    signal = signal.copy()
    signal[round(start_s * RATE) : round(end_s * RATE)] = 0
    return signal


def cadence(name, seconds):
    hz, turns = CALL_PROGRESS[name]
    t = np.arange(seconds * RATE) / RATE
    on = np.searchsorted(np.cumsum(turns), t % sum(turns), "right") % 2 == 0
    return 0.07 * on * sum(np.sin(2 * np.pi * f * t) for f in hz)


def test_clean_speech_has_no_events_and_no_causes(speech):
    result = voxgauge.score(speech, RATE)
    assert (result.events, result.causes) == ((), ())


@pytest.mark.parametrize("method", SHIPPED)
def test_every_method_times_a_mute(speech, method):
    span = loudest_s(speech), loudest_s(speech) + 0.06
    found = spans(voxgauge.score(muted(speech, *span), RATE, method=method), "mute")
    assert found == pytest.approx(np.array([span]), abs=0.01)


@pytest.mark.parametrize("subtype", ["ALAW", "ULAW"])
def test_a_mute_is_found_in_g711_with_an_offset(speech, tmp_path, subtype):
    span = loudest_s(speech), loudest_s(speech) + 0.1
    narrow = dsp.resample(muted(0.2 * speech, *span), RATE, 8000)
    soundfile.write(tmp_path / "call.wav", narrow + 0.002, 8000, subtype)
    found = spans(voxgauge.score(tmp_path / "call.wav"), "mute")
    assert found == pytest.approx(np.array([span]), abs=0.01)


@given(st.floats(7.7, 8.1), st.sampled_from([0.05, 0.4, 1.5, 21]))
def test_a_dropout_across_window_edges_is_one_event(speech, start_s, length_s):
    cut = round(loudest_s(speech) * RATE)
    before = np.concatenate([speech, speech, speech[:cut]])[-round(start_s * RATE) :]
    call = np.concatenate([before, np.zeros(round(length_s * RATE)), speech[cut:], speech])
    result = voxgauge.score(call, RATE, method="hmm")
    assert [e.kind for e in result.events] == ["mute" if length_s < 1 else "dead_air"]
    event = result.events[0]
    assert (event.start_s, event.end_s) == pytest.approx((start_s, start_s + length_s), abs=0.01)


def test_a_call_that_goes_dead_in_a_word_is_told_from_padding(speech):
    silence = np.zeros(3 * RATE)
    cut = np.concatenate([speech, speech[: round(loudest_s(speech) * RATE)], silence])
    end_s = len(cut) / RATE
    found = spans(voxgauge.score(cut, RATE), "dead_air")
    assert found == pytest.approx(np.array([(end_s - 3, end_s)]), abs=0.01)
    assert not voxgauge.score(np.concatenate([silence, speech, silence]), RATE).events


@pytest.mark.parametrize("name", CALL_PROGRESS)
def test_call_progress_tones_are_not_speech(name):
    result = voxgauge.score(cadence(name, 10), RATE)
    assert (result.status, result.mos) == ("not_speech", None)
    assert {event.kind for event in result.events} == {"tone"}


@pytest.mark.parametrize("method", SHIPPED)
def test_no_method_scores_what_is_not_speech(method):
    rng, t = np.random.default_rng(1), np.arange(6 * RATE) / RATE
    hum = sum(np.sin(2 * np.pi * 50 * k * t) / k for k in range(1, 9))
    made = [make(len(t), rng) for make in (dtmf, fax, melody)]
    for sound in rng.standard_normal(len(t)), hum, np.sin(2 * np.pi * 1004 * t), *made:
        result = voxgauge.score(0.05 * sound / sound.std(), RATE, method=method)
        assert (result.status, result.mos, result.causes) == ("not_speech", None, ())
    assert voxgauge.score(5e-4 * hum, RATE, method=method).status == "no_speech"


def test_ringback_and_music_are_marked_and_left_out(speech, with_noise):
    talk = with_noise(np.tile(speech, 2), 30)
    tune = melody(20 * RATE, np.random.default_rng(2))
    parts = [cadence("ringback, North America", 20), talk, 0.07 * tune / tune.std(), talk]
    held, plain = voxgauge.score(np.concatenate(parts), RATE), voxgauge.score(talk, RATE)
    assert held.mos == pytest.approx(plain.mos, abs=0.15)
    level_dbov = plain.measures.speech_level_dbov
    assert held.measures.speech_level_dbov == pytest.approx(level_dbov, abs=1)
    rings = np.array([(t, t + 2) for t in (0, 6, 12, 18)])
    assert spans(held, "tone")[:4] == pytest.approx(rings, abs=0.1)
    start_s = 20 + len(talk) / RATE
    assert spans(held, "music") == pytest.approx(np.array([(start_s, start_s + 20)]), abs=0.6)


def test_the_worst_stretch_is_where_the_damage_is(speech, with_noise):
    eight = np.resize(speech, 8 * RATE)
    result = voxgauge.score(np.concatenate([eight, with_noise(eight, 10), eight]), RATE)
    assert result.worst == voxgauge.Stretch(8, 16, result.windows[1].mos)
    assert result.causes[0].name == result.windows[1].causes[0].name == "noise"
    assert sum(cause.share for cause in result.causes) == pytest.approx(1, abs=0.15)


def test_a_stream_gives_each_event_with_a_window(speech):
    call = muted(np.tile(speech, 3), loudest_s(speech), loudest_s(speech) + 0.1)
    stream = voxgauge.Stream(RATE, keep_windows=False)
    early = [event for window in stream.push(call) for event in window.events]
    assert early == list(voxgauge.score(call, RATE).events) != []
    assert stream.finish().events == ()


@pytest.mark.parametrize("snr_db", [13, 25])
def test_short_gaps_are_found_in_noisy_speech(speech, with_noise, snr_db):
    call = with_noise(np.tile(speech, 2), snr_db)
    frames = np.tile(speech, 2)[: len(call) // 320 * 320].reshape(-1, 320)
    starts_s = np.flatnonzero(frames.std(axis=1) > 0.3 * speech.std())[3::25] / 50
    for start_s in starts_s:
        call = muted(call, start_s, start_s + 0.02)
    found = spans(voxgauge.score(call, RATE), "mute")
    assert len(starts_s) > 10
    assert found == pytest.approx(np.c_[starts_s, starts_s + 0.02], abs=0.005)


def test_an_outage_that_starts_in_a_brief_pause_is_dead_air(speech, with_noise):
    end = np.flatnonzero(np.abs(speech) > 0.1 * speech.std())[-1]
    start_s, resumed = (end + len(speech)) / RATE + 0.15, speech[round(loudest_s(speech) * RATE) :]
    call = np.concatenate([speech, speech[:end], np.zeros(round(1.65 * RATE)), resumed, speech])
    result = voxgauge.score(muted(with_noise(call, 35), start_s, start_s + 1.5), RATE)
    assert spans(result, "dead_air") == pytest.approx(
        np.array([(start_s, start_s + 1.5)]), abs=0.01
    )


@pytest.mark.parametrize(("lost", "kinds"), [(True, ["dead_air"]), (False, [])])
def test_a_gap_that_is_told_is_taken_at_its_word(speech, with_noise, lost, kinds):
    stream, talk = voxgauge.Stream(RATE), with_noise(speech, 30)
    stream.push(talk)
    stream.gap(1.5, lost=lost)
    stream.push(talk)
    assert [event.kind for event in stream.finish().events] == kinds


def test_padding_around_noisy_speech_is_no_event(speech, with_noise):
    assert not voxgauge.score(np.pad(with_noise(speech, 15), 5 * RATE), RATE).events


@pytest.mark.parametrize("db", [-12, -24])
def test_a_hum_that_goes_on_under_the_speech_is_no_tone(speech, db):
    call = np.pad(speech, 3 * RATE)
    hum = np.sin(2 * np.pi * 210 / RATE * np.arange(len(call))) * speech.std() * 10 ** (db / 20)
    assert not voxgauge.score(call + hum, RATE).events
