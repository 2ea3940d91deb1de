"""What is heard of an RTP stream, and what is counted of it."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from packets import A, B, Rtp, cut, from_g711, g711, hear, play, sent, shifted, stream

from voxgauge.capture import emodel
from voxgauge.capture.options import CaptureOptions
from voxgauge.capture.payloads import Encoding
from voxgauge.capture.views import disagreement
from voxgauge.errors import UsageError

TIME_S = np.arange(32000) / 8000
# A held vowel, whose pitch period of 7.25 ms does not divide a packet.
VOWEL = sum(0.1 / n * np.sin(2 * np.pi * n * TIME_S * 8000 / 58) for n in (1, 2, 3, 5))
PAYLOADS = cut(g711(VOWEL), 160)
CLEAN, SOUND = stream(PAYLOADS), from_g711(g711(VOWEL))


def counts(party):
    network = party.network
    return network.packets, network.packets_lost, network.packets_late


def level_db(samples):
    return 10 * np.log10(np.mean(np.square(samples)) + 1e-12)


def delayed(delays_s):
    return [replace(p, time_s=p.time_s + d) for p, d in zip(CLEAN, delays_s, strict=True)]


@pytest.mark.parametrize(
    "packets",
    [
        CLEAN,
        stream(PAYLOADS, sequence=65500, timestamp=2**32 - 8000),
        stream(cut(g711(VOWEL), 80), ticks=80, packet_s=0.01),
        delayed([0.03 * (n % 3 == 1) for n in range(200)]),
        delayed([0.04 - 0.02 * (n % 3) for n in range(200)]),
        delayed(0.0003 * 0.02 * np.arange(200)),
        stream(PAYLOADS, packet_s=0.0001),
        stream(PAYLOADS, ticks=0),
        CLEAN[:90] + shifted(CLEAN[90:], ssrc=1, sequence=20000, timestamp=987654),
        CLEAN[:90] + shifted(CLEAN[90:], timestamp=4000),
        CLEAN[:90] + shifted(CLEAN[90:], timestamp=10**9),
        CLEAN[:90] + shifted(CLEAN[90:], timestamp=-4000),
        CLEAN[:90] + shifted(CLEAN[90:], sequence=20000),
        CLEAN[:90] + shifted(CLEAN[90:], sequence=-50),
        CLEAN[:150] + shifted(CLEAN[150:], sequence=-150, timestamp=-150 * 160),
    ],
    ids="clean wrapping short reordered clumped drifting hurried frozen new-ssrc leap far-leap "
    "step-back renumbered numbered-back restarted".split(),
)
def test_a_stream_that_lost_nothing_is_heard_exactly(packets):
    party = hear(packets)
    assert np.array_equal(party.sound, SOUND)
    assert counts(party) == (len(packets), 0, 0)


def test_duplicates_are_played_once_and_hide_no_loss():
    kept = CLEAN[:50] + CLEAN[52:]
    party = hear(kept + shifted(kept[::2], time_s=0.001))
    assert np.array_equal(party.sound, hear(kept).sound)
    assert (*counts(party), party.network.packets_duplicated) == (297, 2, 0, 99)


def test_a_lost_packet_is_concealed_in_its_place():
    party = hear(CLEAN[:50] + CLEAN[51:])
    error = party.sound - SOUND
    assert level_db(error[8000:8080]) < level_db(SOUND) - 30
    assert level_db(error[8000:8160]) < level_db(SOUND) - 15
    assert not error[:7960].any()
    assert not error[8240:].any()
    assert party.gaps == []


def test_an_outage_fades_into_a_lost_gap():
    party = hear(CLEAN[:50] + CLEAN[125:])
    assert party.gaps == [(1.06, 1.44, True)]
    assert np.abs(np.diff(party.sound)).max() <= np.abs(np.diff(SOUND)).max() * 1.1
    assert np.array_equal(party.sound[20080:], SOUND[20080:])
    seconds = [(s.packets, s.packets_lost) for s in party.network.seconds]
    assert np.abs(np.subtract(seconds, [(50, 0), (0, 50), (25, 25), (50, 0)])).max() <= 1


def test_a_leap_of_the_sequence_with_no_time_for_it_adds_no_time():
    party = hear(CLEAN[:90] + shifted(CLEAN[90:], sequence=2000, timestamp=2000 * 160))
    assert len(party.sound) <= len(SOUND) + 8000


@pytest.mark.parametrize(
    ("jitter_buffer", "late"),
    [("fixed:40", 20), ("fixed:100", 0), ("adaptive:40-100", 2), ("adaptive:20-60", 20), (None, 1)],
)
def test_the_buffers_depth_decides_what_is_late(jitter_buffer, late):
    party = hear(
        delayed([0.09 * (n % 5 == 0 and 50 <= n < 150) for n in range(200)]),
        jitter_buffer=jitter_buffer,
    )
    assert counts(party) == (200, 0, pytest.approx(late, abs=bool(late)))
    assert len(party.sound) == len(SOUND)
    assert (
        sum(second.packets_late for second in party.network.seconds) == party.network.packets_late
    )


def test_a_packet_long_overdue_is_late_and_not_lost():
    party = hear(delayed([1.5 * (n == 50) for n in range(200)]))
    assert counts(party) == (200, 0, 1)
    assert not any(second.packets_lost for second in party.network.seconds)


def test_a_lasting_delay_costs_one_dropout():
    party = hear(delayed([0.3 * (n >= 100) for n in range(200)]), jitter_buffer="fixed:60")
    assert party.gaps == [(2.06, 0.24, True)]
    assert np.array_equal(party.sound[-15000:], SOUND[-15000:])


def test_packets_that_were_held_up_together_are_late():
    party = hear(
        delayed([0.02 * max(120 - n, 0) * (n >= 100) for n in range(200)]), jitter_buffer="fixed:50"
    )
    assert counts(party) == (200, 0, 18)
    assert len(party.sound) == len(SOUND)


def test_jitter_is_the_mean_of_the_rfcs_estimate():
    packets = sorted(
        delayed(np.random.default_rng(1).exponential(0.01, 200)), key=lambda p: p.time_s
    )
    changes = np.abs(np.diff([p.time_s - p.timestamp / 8000 for p in packets]))
    estimates = list(itertools.accumulate(changes, lambda j, d: j + (d - j) / 16, initial=0))[1:]
    network = hear(packets).network
    assert network.jitter_ms == pytest.approx(1000 * np.mean(estimates), rel=1e-3)
    assert network.max_jitter_ms == pytest.approx(1000 * max(estimates), rel=1e-3)


def test_the_burst_ratio_tells_runs_from_scattered_losses():
    scattered = hear([p for n, p in enumerate(CLEAN) if n % 20 != 10]).network
    runs = hear([p for n, p in enumerate(CLEAN) if not 50 <= n % 100 < 55]).network
    assert (scattered.burst_ratio, runs.burst_ratio) == pytest.approx((0.95, 4.75))
    assert runs.emodel_mos < scattered.emodel_mos < hear(CLEAN).network.emodel_mos


def test_a_suppressed_pause_keeps_its_length_and_is_no_loss():
    party = hear(stream(PAYLOADS[:50] + [b""] * 75 + PAYLOADS[125:]))
    assert party.gaps == [(1, 1.5, False)]
    assert counts(party) == (125, 0, 0)


def test_a_sender_that_stopped_its_clock_on_hold_keeps_its_place():
    party = hear(CLEAN[:100] + shifted(CLEAN[100:], time_s=1.5))
    assert party.gaps == [(2, 1.5, False)]
    assert counts(party) == (200, 0, 0)


@pytest.mark.parametrize(("description", "correlation"), [([50], 0), ([50, 13], 0.9)])
def test_comfort_noise_has_the_level_and_spectrum_asked_for(description, correlation):
    packets = stream([*PAYLOADS[:50], bytes(description), *[b""] * 74, *PAYLOADS[125:]])
    packets[50] = replace(packets[50], type=13)
    party = hear(packets)
    noise = party.sound[8000:20000]
    assert level_db(noise) == pytest.approx(-50, abs=1)
    assert np.corrcoef(noise[1:], noise[:-1])[0, 1] == pytest.approx(correlation, abs=0.05)
    assert np.array_equal(party.sound[20000:], SOUND[20000:])
    assert party.network.codec == "PCMA"


def test_an_outage_that_begins_in_a_pause_is_lost():
    noise = replace(CLEAN[50], type=13, payload=b"\x40")
    assert hear([*CLEAN[:50], noise, *CLEAN[126:]]).gaps == [(1.02, 1.5, True)]


def test_a_telephone_event_is_a_pause_and_its_repeats_are_no_loss():
    key = [
        replace(p, type=101, timestamp=CLEAN[50].timestamp, payload=b"\5\n\1\0")
        for p in CLEAN[50:60]
    ]
    party = hear(CLEAN[:50] + key + key[-1:] * 2 + CLEAN[60:])
    assert party.gaps == [(1, 0.2, False)]
    assert counts(party) == (202, 0, 0)
    assert party.network.jitter_ms < 0.01


def test_a_second_sender_does_not_cut_into_the_first():
    intruder = stream([b"\xaa" * 160] * 50, start_s=2.005, ssrc=7)
    assert np.array_equal(hear(CLEAN + intruder).sound, SOUND)


def test_a_sender_may_give_way_to_another_and_come_back():
    party = hear(CLEAN[:50] + shifted(CLEAN[50:150], ssrc=1) + shifted(CLEAN[150:], sequence=-100))
    assert np.array_equal(party.sound, SOUND)


def test_the_directions_share_one_clock_and_a_leg_that_dies_is_lost():
    (call,) = play(sent(CLEAN) + sent(stream(PAYLOADS[:40], start_s=1.5, ssrc=2), B, A))
    assert call.parties[1].gaps == [(0, 0.5, False), (1.3, 2, True), (3.3, 0.68, True)]


@given(
    st.lists(
        st.builds(
            Rtp,
            st.floats(1, 6),
            st.integers(0, 400),
            st.integers(0, 2**32),
            st.binary(max_size=200),
            st.sampled_from([0, 8, 13, 101]),
            marker=st.booleans(),
        ),
        max_size=40,
    )
)
def test_no_stray_packets_stretch_a_call_much(strays):
    party = hear(CLEAN + strays)
    assert np.isfinite(party.sound).all()
    assert len(party.sound) < 8000 * (6 + len(strays))


@pytest.mark.parametrize(
    ("r_factor", "mos"), [(93.2, 4.41), (80, 4.03), (50, 2.58), (-5, 1), (120, 4.5)]
)
def test_the_emodel_maps_r_as_g107_does(r_factor, mos):
    assert emodel.mos_of(r_factor) == pytest.approx(mos, abs=0.01)


def test_the_emodel_has_each_codec_on_its_own_scale():
    assert emodel.estimate(Encoding("G729", 8000), 8, 0.02, 1)[0] == pytest.approx(93.2 - 19)
    assert emodel.estimate(Encoding("AMR-WB", 16000), 13.2, 0, 1)[0] == 129 - 13
    assert emodel.estimate(Encoding("EVS", 16000), 13.2, 0, 1) == (None, None)


def test_words_are_given_only_when_the_views_disagree():
    clean, lossy = (
        hear(CLEAN).network,
        hear([p for n, p in enumerate(CLEAN) if n % 50 < 40]).network,
    )
    assert disagreement(clean, 3.4, None, "wideband") is None
    assert "packets arrived well, but the speech is poor (noise)" in disagreement(
        clean, 2, "noise", "wideband"
    )
    assert disagreement(lossy, 1.6, "interruptions", "wideband") is None
    assert "suffered less" in disagreement(lossy, 3.5, None, "wideband")
    assert disagreement(clean, 2, "noise", "calibrated") is None


@pytest.mark.parametrize(
    "options",
    [
        {"jitter_buffer": "deep"},
        {"jitter_buffer": "adaptive:200-100"},
        {"jitter_buffer": "fixed:5000"},
        {"jitter_buffer": 60},
        {"payload_types": "opus"},
        {"payload_types": {300: "opus"}},
        {"payload_types": {96: "mp3"}},
        {"payload_types": {96: "L16"}},
        {"payload_types": ["96=opus", "96=AMR"]},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(UsageError, match=r"jitter buffer|payload type|rates"):
        CaptureOptions.of(**options)
