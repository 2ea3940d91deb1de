"""What a live user is told while the audio is still arriving."""

import numpy as np
import pytest
from scipy import signal as sp

import voxgauge
from voxgauge import dsp

RATE, PACKET = 8000, 160


@pytest.fixture(scope="module")
def talk(speech):
    return dsp.resample(speech, 16000, RATE)


def on_a_line(signal, seed=0):
    return signal + np.random.default_rng(seed).normal(0, 1e-3, len(signal))


@pytest.mark.parametrize("method", ["neural", "anique"])
def test_a_score_is_there_within_four_seconds_of_speech(talk, method):
    stream = voxgauge.Stream(RATE, method=method)
    assert stream.current().mos is None
    stream.push(on_a_line(talk)[: round(4.4 * RATE)])  # The speech begins at 0.4 s.
    assert stream.current().status == "ok"


def test_the_current_score_is_of_the_latest_eight_seconds(talk, with_noise):
    stream = voxgauge.Stream(RATE)
    stream.push(on_a_line(np.tile(talk, 2)))
    clean = stream.current()
    stream.push(with_noise(np.tile(talk, 2), 10))
    noisy = stream.current()
    (span,) = noisy.windows
    assert 7.5 < noisy.duration_s <= 8
    assert span.end_s > 4 * len(talk) / RATE - 4
    assert (noisy.cause, noisy.mos < clean.mos - 1) == ("noise", True)
    assert noisy.measures.snr_db < 15 < clean.measures.snr_db


def test_a_lost_leg_is_told_while_the_call_goes_on(talk):
    first = on_a_line(np.r_[0 * talk, np.tile(talk, 3)])
    second = on_a_line(np.r_[talk, np.zeros(RATE)], seed=1)
    lost_s, told = len(second) / RATE, {}
    call = voxgauge.Call(RATE, on_start=lambda *begun: told.setdefault(begun, start / RATE))
    for start in range(0, len(first) - PACKET, PACKET):
        call.push(0, first[start : start + PACKET])
        packet = second[start : start + PACKET]
        call.push(1, np.pad(packet, (0, PACKET - len(packet))))
    ((party, finding, told_s),) = [
        (*begun, at_s) for begun, at_s in told.items() if isinstance(begun[1], voxgauge.Finding)
    ]
    assert (party, finding.code) == (1, "leg_lost")
    assert finding.start_s == pytest.approx(lost_s, abs=0.1)
    assert told_s < lost_s + 12
    assert [f.code for f in call.current().findings] == ["leg_lost"]
    assert call.finish().findings[0].end_s == pytest.approx(len(first) / RATE, abs=0.1)


def test_a_long_event_is_told_when_it_starts(talk):
    told = []
    stream = voxgauge.Stream(RATE, on_start=lambda _, begun: told.append(begun))
    stream.push(0.1 * np.sin(2 * np.pi * 425 / RATE * np.arange(7 * RATE)))
    assert [event.kind for event in stream.current().events] == ["tone"]
    assert [(event.kind, event.start_s) for event in told] == [("tone", 0)]
    total = stream.finish().event_totals["tone"]
    assert (total.count, total.total_s) == (1, pytest.approx(7, abs=0.1))


@pytest.mark.parametrize("lost", [True, False])
def test_only_a_gap_of_lost_audio_is_a_fault(talk, lost):
    line, cut = on_a_line(talk), round(3.8 * RATE)
    stream = voxgauge.Stream(RATE)
    stream.push(line[:cut])
    stream.gap(3, lost=lost)
    stream.push(line[cut:])
    result = stream.finish()
    assert result.duration_s == len(line) / RATE + 3
    assert [(f.code, f.start_s, f.end_s) for f in result.findings] == lost * [
        ("audio_missing", 3.8, 6.8)
    ]
    assert [event.kind for event in result.events] == lost * ["dead_air"]


def test_packets_give_exactly_the_whole_result_when_windows_are_rated_ahead(talk):
    silence = np.zeros(3 * RATE)
    signal = np.r_[silence, talk, on_a_line(talk)[: 2 * RATE], np.tile(silence, 5)]
    for method in "neural", "hmm":
        stream = voxgauge.Stream(RATE, method=method)
        for start in range(0, len(signal), PACKET):
            stream.push(signal[start : start + PACKET])
        assert stream.finish() == voxgauge.score(signal, RATE, method=method)


def test_a_party_too_far_ahead_is_refused_and_the_call_goes_on(talk):
    call = voxgauge.Call(RATE)
    with pytest.raises(voxgauge.UsageError, match="30 minutes ahead"):
        call.push(0, np.broadcast_to(np.int16(0), 1801 * RATE))
    call.push(0, talk)
    assert call.finish().mos == voxgauge.score(talk, RATE).mos


def test_drowned_speech_counts_against_the_score(speech, with_noise):
    eight = np.resize(speech, 128000)
    heard, drowned = (
        voxgauge.score(np.r_[with_noise(eight, 45), with_noise(eight, snr_db)], 16000)
        for snr_db in (0, -20)
    )
    assert [finding.code for finding in drowned.findings] == ["drowned"]
    assert drowned.mos < heard.mos
    assert (drowned.cause, drowned.measures.bad_share > 0.4) == ("noise", True)


def test_a_telephone_band_is_a_cause_but_not_one_to_fix(talk):
    plain = voxgauge.score(talk, RATE)
    assert (plain.causes[0].name, plain.cause) == ("bandwidth", None)
    narrow = sp.oaconvolve(talk, sp.firwin(201, 2500, fs=RATE), "same")
    assert voxgauge.score(narrow, RATE).cause == "bandwidth"


def test_the_bandwidth_goes_beyond_eight_kilohertz(speech):
    full = dsp.resample(speech, 16000, 48000)
    assert voxgauge.score(full, 48000).measures.bandwidth_hz <= 8000
    whine = 0.01 * np.sin(2 * np.pi * 12300 / 48000 * np.arange(len(full)))
    assert voxgauge.score(full + whine, 48000).measures.bandwidth_hz == pytest.approx(
        12300, abs=1000
    )
