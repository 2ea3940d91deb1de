"""A call is judged as a call: each fault raises its finding, and a healthy call raises none."""

import numpy as np
import pytest
import soundfile
from talking import (
    LEVEL,
    RATE,
    codes,
    crowd,
    delayed,
    gain,
    laid_out,
    noise,
    on_lines,
    spoken_packets,
    voice,
)

import voxgauge
from voxgauge import dsp
from voxgauge.training.simulator.melody import melody

SECONDS = 36


@pytest.fixture(scope="module")
def tracks(speech):
    """A starts, and they take two turns each."""
    a, b = voice(speech), voice(speech, 0.9)
    return laid_out(SECONDS, (0, a), (18, a)), laid_out(SECONDS, (8.5, b), (26.5, b))


@pytest.fixture(scope="module")
def healthy(tracks):
    return voxgauge.score(on_lines(*tracks), RATE)


def only(result, code):
    (finding,) = result.findings
    assert finding.code == code
    return finding


def test_a_healthy_call_has_no_finding_and_no_event(healthy):
    assert not healthy.findings
    for party in healthy.channels:
        assert (party.status, party.events, party.measures.echo_delay_ms) == ("ok", (), None)


def test_a_cafe_behind_a_listener_is_not_scored(speech, tracks, healthy):
    a, b = tracks
    result = voxgauge.score(on_lines(a, b + crowd(speech, len(b), -30)), RATE)
    listener, plain = result.channels[1], healthy.channels[1]
    assert (result.findings, listener.events) == ((), ())
    assert listener.speech_s == pytest.approx(plain.speech_s, abs=2)
    assert plain.mos - 0.7 < listener.mos < plain.mos + 0.05
    assert listener.worst.mos > listener.mos - 0.5


def test_a_crowd_heard_before_the_talker_is_taken_back(speech):
    talk = voice(speech)
    late = laid_out(28, (20, talk)) + crowd(speech, 28 * RATE, -28)
    result, plain = voxgauge.score(late, RATE), voxgauge.score(late[20 * RATE :], RATE)
    assert result.speech_s == pytest.approx(plain.speech_s, abs=1)
    assert result.mos == pytest.approx(plain.mos, abs=0.15)


@pytest.mark.parametrize(("delay_ms", "loss_db"), [(50, 10), (300, 15), (555, 22), (800, 30)])
def test_echo_is_measured_and_kept_out_of_the_score(tracks, healthy, delay_ms, loss_db):
    a, b = tracks
    result = voxgauge.score(on_lines(a, b + delayed(a, delay_ms, loss_db)), RATE)
    carrier = result.channels[1]
    assert codes(result) == [("talker_echo", 1)]
    assert carrier.measures.echo_delay_ms == pytest.approx(delay_ms, abs=5)
    assert carrier.measures.echo_loss_db == pytest.approx(loss_db, abs=2)
    assert carrier.mos == pytest.approx(healthy.channels[1].mos, abs=0.15)
    assert carrier.speech_s == pytest.approx(healthy.channels[1].speech_s, abs=1)


def test_echo_through_a_codec_is_found_between_legs_of_different_rates(tracks, tmp_path):
    a, b = tracks
    soundfile.write(tmp_path / "echo.wav", a, RATE, "GSM610")
    returned = delayed(soundfile.read(tmp_path / "echo.wav")[0][: len(a)], 240, 20)
    first, second = on_lines(a, b + returned).T
    result = voxgauge.score_call([first, dsp.resample(second, RATE, 16000)], [RATE, 16000])
    assert codes(result) == [("talker_echo", 1)]
    assert result.channels[1].measures.echo_delay_ms == pytest.approx(240, abs=10)


def test_mild_echo_is_no_finding_and_costs_nothing(tracks):
    a, b = tracks
    plain = voxgauge.score(on_lines(a, b, floor_db=-45), RATE)
    result = voxgauge.score(on_lines(a, b + delayed(a, 300, 36), floor_db=-45), RATE)
    assert not result.findings
    assert result.channels[1].mos == pytest.approx(plain.channels[1].mos, abs=0.1)


@pytest.mark.parametrize("db", [0, -12])
def test_one_sound_on_both_channels_is_not_echo(tracks, db):
    result = voxgauge.score(np.c_[tracks[0], tracks[0] * gain(db)], RATE)
    assert not result.findings
    assert result.channels[1].mos == pytest.approx(result.channels[0].mos, abs=0.01)


@pytest.mark.parametrize("carried", ["nothing", "noise", "crowd", "echo"])
def test_a_party_never_heard_is_one_way_whatever_its_channel_carries(speech, tracks, carried):
    a = tracks[0]
    other = {
        "nothing": 0 * a,
        "noise": noise(len(a), -20),
        "crowd": crowd(speech, len(a), -25),
        "echo": delayed(a, 200, 14) + noise(len(a), -38, 1),
    }[carried]
    result = voxgauge.score(np.c_[on_lines(a), other], RATE)
    assert set(codes(result)) - {("talker_echo", 1)} == {("one_way", 1)}
    assert result.channels[1].mos is None


def test_a_caller_who_speaks_after_a_long_menu_was_not_one_way(speech):
    menu, answer = np.tile(voice(speech), 5), voice(speech, 0.9)
    call, begun = on_lines(laid_out(50, (0, menu)), laid_out(50, (41, answer))), []
    live = voxgauge.Call(RATE, on_start=lambda party, notice: begun.append((notice.code, party)))
    for party in 0, 1:
        live.push(party, call[:, party])
    assert (begun, live.finish().findings) == ([("one_way", 1)], ())


@pytest.mark.parametrize("lost_s", [11.5, 21])
@pytest.mark.parametrize("idle", [0, 8 / 32768])
def test_a_leg_lost_in_speech_or_in_a_pause_is_told_within_12_s(speech, tracks, lost_s, idle):
    call = on_lines(
        laid_out(SECONDS, (0, voice(speech)), (15, np.tile(voice(speech), 3))), tracks[1]
    )
    call[round(lost_s * RATE) :, 1] = idle
    finding = only(voxgauge.score(call, RATE), "leg_lost")
    assert (finding.channel, finding.end_s) == (1, SECONDS)
    assert finding.start_s == pytest.approx(lost_s, abs=0.05)
    live = voxgauge.Call(RATE)
    for party in 0, 1:
        live.push(party, call[: round((lost_s + 12) * RATE), party])
    assert codes(live.current()) == [("leg_lost", 1)]


def test_hanging_up_first_is_no_lost_leg(tracks):
    call = on_lines(*tracks)
    call[32 * RATE :, 0] = 0
    result = voxgauge.score(call, RATE)
    assert (result.findings, result.channels[0].events) == ((), ())


@pytest.mark.parametrize("hangover_ms", [60, 200, 500])
def test_suppressed_pauses_are_no_fault_and_hide_no_noise(tracks, hangover_ms):
    call = on_lines(*tracks, floor_db=-24)
    sent = np.stack([spoken_packets(track, hangover_ms) for track in tracks], axis=1)
    result = voxgauge.score(np.where(sent, call, 8 / 32768), RATE)
    assert not result.findings
    for party, plain in zip(result.channels, voxgauge.score(call, RATE).channels, strict=True):
        assert party.events == ()
        assert party.measures.snr_db == pytest.approx(plain.measures.snr_db, abs=3)


@pytest.mark.parametrize("din_first", [False, True])
def test_drowned_speech_is_found_and_counts_against_the_score(speech, din_first):
    talk = voice(speech)

    def half_under(db):
        halves = [talk + noise(len(talk), -45), talk + noise(len(talk), db)]
        return voxgauge.score(0.3 * np.concatenate(halves[:: -1 if din_first else 1]), RATE)

    result, start_s = half_under(15), 0 if din_first else len(talk) / RATE
    (finding,) = (f for f in result.findings if f.code == "drowned")
    assert (finding.start_s, finding.end_s) == pytest.approx((start_s, start_s + 7.8), abs=0.6)
    assert result.mos < half_under(0).mos


@pytest.mark.parametrize("with_noise_too", [False, True])
def test_a_level_that_falls_and_stays_is_found(speech, with_noise_too):
    talk = np.tile(voice(speech), 4)
    fall = np.where(np.arange(len(talk)) < len(talk) // 2, 1, gain(-18))
    floor = noise(len(talk), -45)
    result = voxgauge.score(talk * fall + floor * (fall if with_noise_too else 1), RATE)
    assert only(result, "level_drop").start_s == pytest.approx(len(talk) / RATE / 2, abs=2)


def test_a_voice_in_the_room_is_no_level_drop_and_is_not_scored(speech):
    talk, bystander = voice(speech), voice(speech, 0.85) * gain(-25)
    plain = on_lines(laid_out(26, (0, talk), (18, talk)), floor_db=-50)[:, 0]
    result = voxgauge.score(plain + laid_out(26, (10, bystander[: 5 * RATE])), RATE)
    assert not result.findings
    assert result.speech_s == pytest.approx(voxgauge.score(plain, RATE).speech_s, abs=0.5)


@pytest.mark.parametrize(("true_hz", "stated_hz"), [(16000, 8000), (8000, 16000)])
def test_a_mistaken_rate_is_wrong_speed(speech, true_hz, stated_hz):
    samples = dsp.resample(np.tile(speech, 2), 16000, true_hz)
    assert codes(voxgauge.score(samples, stated_hz)) == [("wrong_speed", 0)]
    assert not voxgauge.score(samples, true_hz).findings


def test_turn_taking_is_measured(speech):
    """Each phrase is cut to its sound, so that its times are known."""
    talk = voice(speech)
    loud = np.flatnonzero(np.abs(talk[: round(3.6 * RATE)]) > LEVEL / 2)
    phrase = talk[loud[0] : loud[-1]]
    length_s = len(phrase) / RATE
    starts = np.cumsum([0.5, length_s + 0.8, length_s + 0.8, length_s - 1.3, length_s + 0.8])
    a, b = (laid_out(20, *((s, phrase) for s in starts[party::2])) for party in (0, 1))
    call = voxgauge.score(on_lines(a, b), RATE).call
    assert call.talk_over_s == pytest.approx(1.3, abs=0.3)
    assert call.silence_s == pytest.approx(2.4, abs=0.5)
    assert call.response_s == pytest.approx(0.8, abs=0.15)


def test_hold_music_and_its_echo_are_no_party(speech):
    tune = dsp.resample(melody(32 * RATE, np.random.default_rng(2)), 16000, RATE)
    a = laid_out(26, (0, voice(speech)), (9, tune * LEVEL / tune.std()))
    result = voxgauge.score(on_lines(a, delayed(a, 150, 15)), RATE)
    assert sorted(codes(result)) == [("one_way", 1), ("talker_echo", 1)]
    assert [[event.kind for event in party.events] for party in result.channels] == [["music"], []]


@pytest.mark.parametrize("db", [-14, 7])
def test_gain_changes_no_judgement(tracks, db):
    a, b = tracks
    call = on_lines(a, b + delayed(a, 300, 15))
    call[round(20.3 * RATE) : round(20.4 * RATE), 0] = 0

    def judged(result):
        spans = [(f.code, f.channel, f.start_s, f.end_s) for f in result.findings]
        return spans, [(party.events, party.speech_s) for party in result.channels], result.call

    assert judged(voxgauge.score(call * gain(db), RATE)) == judged(voxgauge.score(call, RATE))


@pytest.mark.parametrize(
    ("name", "expected", "events"),
    [
        ("calls/healthy.wav", [], []),
        ("calls/listener_in_cafe.wav", [], []),
        ("calls/echo_15dB.wav", ["talker_echo"], []),
        ("calls/echo_35dB.wav", [], []),
        ("calls/one_way_with_echo.wav", ["one_way", "talker_echo"], []),
        ("calls/leg_lost.wav", ["leg_lost"], ["dead_air"]),
        ("calls/suppressed.wav", [], []),
        ("calls/suppressed_noisy.flac", [], []),
        ("calls/outage.wav", [], ["dead_air"]),
        ("calls/dropouts.flac", [], ["mute"]),
        ("calls/hum.flac", [], []),
        ("calls/faint_room.flac", [], []),
        ("calls/half_speed.wav", ["wrong_speed"], []),
        ("scores/half_drowned.flac", ["drowned"], []),
    ],
)
def test_recorded_faults_get_their_findings_and_events(data, name, expected, events):
    result = voxgauge.score(data.parent / "faults" / name)
    kinds = {event.kind for party in result.channels or [result] for event in party.events}
    assert [finding.code for finding in result.findings] == expected
    assert sorted(kinds - {"concealed_loss"}) == events
