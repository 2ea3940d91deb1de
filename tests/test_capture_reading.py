"""The forms that captures come in, and how calls are found in them."""

import gzip
import pickle
import struct
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from packets import (
    ALICE,
    BOB,
    RELAY,
    UDP,
    A,
    B,
    cut,
    dialog,
    ether_type,
    ethernet,
    from_g711,
    g711,
    in_time_order,
    ip,
    pcap,
    pcapng,
    play,
    sdp,
    sent,
    shifted,
    signal,
    sip,
    stream,
    tcp,
    udp,
)

from voxgauge.capture import spool, tracking
from voxgauge.capture.calls import find_calls
from voxgauge.errors import AudioError

TONES = [g711(0.2 * np.sin(np.arange(16000) * step)) for step in (0.2, 0.5)]
OUT, BACK = (stream(cut(tone, 160), ssrc=ssrc) for ssrc, tone in enumerate(TONES, 1))
MEDIA = sent(OUT) + sent(BACK, B, A)
CALL = dialog(end_s=3.1) + MEDIA


def is_the_call(calls, call_id="call-1"):
    (call,) = calls
    assert (call.id, call.missing, call.notes) == (call_id, [], [])
    for party, tone in zip(call.parties, TONES, strict=True):
        assert np.array_equal(party.sound, from_g711(tone))
        assert (party.network.packets, party.network.packets_lost) == (100, 0)
        assert party.network.jitter_ms < 0.01
    return True


def summary(calls):
    return [(call.id, *(party.network.ssrc for party in call.parties)) for call in calls]


def tunnelled(wrap):
    return pcap([(time_s, wrap(packet)) for time_s, packet in CALL])


def tagged(tags):
    return pcap(CALL, frame=lambda packet: bytes(12) + tags + packet + b"CRC!")


def gre(header):
    return tunnelled(lambda packet: ip(RELAY, RELAY, 47, header + ethernet(packet)))


FORMS = {
    "pcap": lambda: pcap(CALL),
    "big-endian": lambda: pcap(CALL, order=">"),
    "nanoseconds": lambda: pcap(CALL, nanoseconds=True),
    "joined": lambda: pcap(CALL[:2]) + pcap(CALL[2:], order=">"),
    "pcapng": lambda: pcapng(CALL),
    "sections": lambda: pcapng(CALL[:2]) + pcapng(CALL[2:], ">"),
    "gzip": lambda: gzip.compress(pcapng(CALL)),
    "gzip-members": lambda: gzip.compress(pcap(CALL)[:999]) + gzip.compress(pcap(CALL)[999:]),
    "vlan": lambda: tagged(b"\x81\0\0\5\x08\0"),
    "two-vlans": lambda: tagged(b"\x88\xa8\0\5\x81\0\0\6\x08\0"),
    "pppoe": lambda: tagged(b"\x88\x64\x11\0\0\1\0\0\0\x21"),
    "mpls": lambda: tagged(b"\x88\x47\0\1\0\x40\0\2\1\x40"),
    "cooked": lambda: pcap(CALL, 113, lambda packet: bytes(14) + ether_type(packet) + packet),
    "cooked-2": lambda: pcap(CALL, 276, lambda packet: ether_type(packet) + bytes(18) + packet),
    "loopback": lambda: pcap(CALL, 0, lambda packet: b"\2\0\0\0" + packet),
    "raw": lambda: pcap(CALL, 101, bytes),
    "ip-in-ip": lambda: tunnelled(lambda packet: ip("fd00::1", "fd00::2", 4, packet)),
    "gre": lambda: gre(b"\x20\0\x65\x58KEY!"),
    "erspan": lambda: gre(b"\x10\0\x88\xbe" + bytes(12)),
    "vxlan": lambda: tunnelled(lambda p: udp(A, (RELAY, 4789), b"\x08" + bytes(7) + ethernet(p))),
    "gtp": lambda: tunnelled(
        lambda packet: udp(A, (RELAY, 2152), b"\x34\xff" + bytes(9) + b"\x85\1\0\0\0" + packet)
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_call(form):
    assert is_the_call(play(FORMS[form]()))


@pytest.mark.parametrize("form", ["joined", "sections", "gzip-members"])
def test_a_pipe_may_bring_pieces_of_any_size(form):
    assert is_the_call(play(FORMS[form](), piece_bytes=7))


def test_ipv6():
    a, b = ("2001:db8::1", 4000), ("2001:db8::2", 5000)
    calls = play(dialog(sdp(a), sdp(b), hosts=(a[0], b[0])) + sent(OUT, a, b) + sent(BACK, b, a))
    assert is_the_call(calls)
    assert calls[0].parties[0].network.source == "[2001:db8::1]:4000"


def test_rtp_headers_may_have_contributors_extensions_and_padding():
    def dressed(packet):
        plain = bytes(packet)
        return b"\xb1" + plain[1:12] + b"CSRC\xbe\xde\0\1WORD" + plain[12:] + b"\0\0\3"

    assert is_the_call(
        play(dialog() + [(p.time_s, udp(A, B, dressed(p))) for p in OUT] + sent(BACK, B, A))
    )


@pytest.mark.parametrize("form", ["pcap", "pcapng", "gzip"])
def test_a_capture_that_is_cut_off_is_played_as_far_as_it_goes(form):
    data = FORMS[form]()
    (call,) = play(data[: len(data) * 2 // 3])
    assert "cut off" in call.missing[0].text
    assert 0.5 < call.missing[0].start_s < 1.9
    assert np.array_equal(call.parties[0].sound[:4000], from_g711(TONES[0])[:4000])


@pytest.mark.parametrize("shifted_until", [101, len(CALL)], ids=["one-record", "from-then-on"])
def test_a_clock_that_steps_back_does_not_stretch_a_call(shifted_until):
    traffic = in_time_order(CALL)
    earlier = [(time_s - 1e9, packet) for time_s, packet in traffic[100:shifted_until]]
    (call,) = play(pcap(traffic[:100]) + pcap(earlier) + pcap(traffic[shifted_until:]))
    for party, tone in zip(call.parties, TONES, strict=True):
        assert np.array_equal(party.sound, from_g711(tone))


def test_damage_is_reported_even_between_calls():
    data = pcap([*CALL, signal(9, ALICE, BOB, sip("OPTIONS"))]) + b"\xff" * 99
    calls = find_calls([data])
    assert next(calls).id == "call-1"
    with pytest.raises(AudioError, match="damaged at byte"):
        next(calls)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (pcap([]), "no RTP audio is among the capture's 0 packets"),
        (pcap(dialog()), "it has SIP"),
        (pcap(CALL, link=127), "link type 127"),
        (pcap(CALL)[:10], "cut off"),
        (b"RIFF" + bytes(40), "not a packet capture"),
    ],
    ids=["empty", "sip", "link", "cut", "other"],
)
def test_a_capture_with_no_call_says_why(data, words):
    with pytest.raises(AudioError, match=words):
        play(data)


def test_with_no_signalling_streams_are_paired_by_address():
    assert is_the_call(play(MEDIA), "rtp-00000001-5000")
    assert is_the_call(play(sent(OUT) + sent(BACK, (BOB, 777), (ALICE, 888))), "rtp-00000001-5000")
    other = sent(shifted(OUT, ssrc=2), (ALICE, 4002), (BOB, 5002))
    assert summary(play(MEDIA + other)) == [("rtp-00000001-5000", 1, 2), ("rtp-00000003-5002", 3)]


def test_other_traffic_is_passed_over():
    noise = np.random.default_rng(0)
    video = stream([noise.bytes(900) for _ in range(60)], 3000, 1 / 30, type=97, ssrc=9)
    others = [
        *sent(shifted(OUT[:6], ssrc=50, time_s=-0.3)),
        *sent(video, (ALICE, 4002), (BOB, 5002)),
        *[
            (1 + n / 50, udp(A, B, b"\x80\xc8" + struct.pack(">H", n) + bytes(24)))
            for n in range(40)
        ],
        *[(1 + n / 500, udp(A, (BOB, 53), b"\x80" + noise.bytes(40))) for n in range(500)],
        (1.5, udp(A, B, b"\0\1\0\0\x21\x12\xa4\x42" + bytes(12))),
        (1.6, tcp(A, (BOB, 80), 1, b"GET / HTTP/1.1\r\n\r\n")),
        signal(1.7, ALICE, BOB, sip("REGISTER", call_id="other")),
        signal(0.7, BOB, ALICE, sip("OPTIONS", 200, sdp(B), call_id="probe")),
    ]
    assert is_the_call(play(CALL + others))


def test_the_callers_voice_is_first_whoever_speaks_first():
    early = dialog() + sent(shifted(OUT, time_s=1)) + sent(BACK, B, A)
    assert summary(play(early)) == [("call-1", 1, 2)]
    (call,) = play(dialog() + sent(BACK, B, A))
    assert (len(call.parties), call.notes) == (1, ["only the callee's voice was captured"])


def segments(messages, size):
    traffic = []
    for (time_s, packet), ends in zip(messages, [(ALICE, BOB), (BOB, ALICE)], strict=True):
        data = b"\r\n\r\n" + sip("OPTIONS", call_id="ping") + packet[28:]
        for start in range(0, len(data), size):
            part = data[start : start + size]
            traffic.append((time_s, tcp((ends[0], 5060), (ends[1], 5060), start - 300, part)))
    return traffic


def fragments(messages):
    return [
        (time_s, ip(ALICE, BOB, UDP, packet[20:][start : start + 200], start // 8 | more))
        for time_s, packet in messages
        for start in reversed(range(0, len(packet) - 20, 200))
        for more in [0x2000 * (start + 220 < len(packet))]
    ]


def rewritten(*changes):
    traffic = []
    for time_s, packet in dialog():
        message = packet[28:]
        for old, new in changes:
            message = message.replace(old, new)
        traffic.append(signal(time_s, ALICE, BOB, message))
    return traffic


def swapped(traffic):
    return [traffic[n] for n in (0, 2, 1, 1, *range(3, len(traffic)))]


@pytest.mark.parametrize(
    "signalling",
    [
        segments(dialog(), 9999),
        segments(dialog(), 61),
        swapped(segments(dialog(), 150)),
        fragments(dialog()),
        rewritten((b"Call-ID:", b"i :\r\n\t"), (b"From:", b"f:"), (b"To:", b"T:")),
        rewritten((b"\r\n", b"\n")),
        rewritten(
            (b"v=0", b"--x\r\n\r\n\1\xff\r\n--x\r\nContent-Type: application/sdp\r\n\r\nv=0")
        ),
        dialog(sdp(("192.168.1.5", 4000)), sdp(("192.168.7.7", 5000))),
        dialog(
            sdp(("192.168.1.5", 1), "8", f"candidate:1 1 UDP 9 {ALICE} 4000 typ srflx"),
            sdp((ALICE, 9)),
        ),
        dialog(start_s=2, in_dialog=True),
        [signal(0.4, BOB, ALICE, sip("INVITE", 407)), *dialog(start_s=0.3)[:1], *dialog()],
        [
            signal(0.3, ALICE, BOB, sip("INVITE")),
            signal(0.4, BOB, ALICE, sip("INVITE", 200, sdp(B))),
            signal(0.5, ALICE, BOB, sip("ACK", None, sdp(A))),
        ],
    ],
    ids="tcp tcp-pieces tcp-disorder fragments compact bare-lines multipart nat ice mid-call "
    "challenged late-offer".split(),
)
def test_signalling_is_followed_in_its_many_forms(signalling):
    assert is_the_call(play(signalling + MEDIA))


def relayed(second_id):
    near, far = (RELAY, 7000), (RELAY, 7002)
    traffic = dialog(sdp(A), sdp(near), hosts=(ALICE, RELAY))
    traffic[1] = (0.7, traffic[1][1])
    traffic += dialog(sdp(far), sdp(B), 0.55, hosts=(RELAY, BOB), call_id=second_id)
    traffic += sent(OUT, A, near) + sent(shifted(OUT[:50] + OUT[53:], time_s=0.01), far, B)
    return traffic + sent(BACK, B, far) + sent(shifted(BACK, time_s=0.01, ssrc=5), near, A)


def test_through_a_relay_the_hop_nearest_each_listener_is_played():
    (call,) = play(relayed("call-1"))
    figures = [(p.network.destination, p.network.packets_lost) for p in call.parties]
    assert figures == [("10.0.0.2:5000", 3), ("10.0.0.1:4000", 0)]


def test_a_relay_may_have_one_port_for_both_sides():
    port = (RELAY, 7000)
    traffic = dialog(sdp(A), sdp(B), 0.5) + dialog(sdp(port), sdp(port), 0.55)
    traffic += sent(OUT, A, port) + sent(BACK, B, port)
    assert is_the_call(play(traffic))


def test_a_load_generator_may_have_one_port_for_all_its_calls():
    traffic = []
    for n in range(3):
        traffic += dialog(start_s=0.89 + 0.15 * n, call_id=f"call-{n}")
        traffic += sent(shifted(OUT, time_s=0.15 * n, ssrc=n))
    assert summary(play(traffic)) == [("call-0", 1), ("call-1", 2), ("call-2", 3)]


def test_the_ssrc_that_sdp_states_tells_calls_on_the_same_ports_apart():
    traffic = []
    for n in range(2):
        traffic += dialog(sdp(A, "8", f"ssrc:{1 + n} cname:x"), start_s=n / 9, call_id=f"call-{n}")
        traffic += sent(shifted(OUT, ssrc=n))
    assert summary(play(traffic)) == [("call-0", 1), ("call-1", 2)]


def test_streams_side_by_side_between_the_same_ports_are_not_dropped_unsaid():
    more = (
        MEDIA
        + sent(shifted(OUT, ssrc=2, time_s=0.1))
        + sent(shifted(BACK, ssrc=2, time_s=0.1), B, A)
    )
    assert [figures[1:] for figures in summary(play(more))] == [(1, 2), (3, 4)]
    (call,) = play(dialog() + more)
    assert "two senders" in call.notes[0]


def test_a_back_to_back_agent_gives_a_call_for_each_side():
    assert summary(play(relayed("call-2"))) == [("call-1", 1, 7), ("call-2", 1, 2)]


def test_a_reinvite_may_move_the_media():
    moved = ("10.0.0.3", 6000)
    traffic = [
        *dialog(),
        signal(1.9, BOB, ALICE, sip("INVITE", None, sdp(moved), from_callee=True)),
    ]
    traffic += sent(OUT[:50]) + sent(OUT[50:], A, moved) + sent(BACK[:50], B, A)
    assert is_the_call(play(traffic + sent(shifted(BACK[50:], ssrc=9, timestamp=999), moved, A)))


def test_a_leg_that_is_put_on_hold_is_not_lost():
    long = stream(cut(TONES[0] * 4, 160))
    traffic = dialog() + sent(long) + sent(BACK, B, A)
    hold = signal(3, ALICE, BOB, sip("INVITE", None, sdp(A, "8", "sendonly"), in_dialog=True))
    assert {lost for *_, lost in play(traffic)[0].parties[1].gaps} == {True}
    assert {lost for *_, lost in play([*traffic, hold])[0].parties[1].gaps} == {False}


def test_calls_that_use_the_same_ports_and_ssrc_in_turn_are_kept_apart():
    second = dialog(start_s=3.2, call_id="call-2") + [(t + 2.5, packet) for t, packet in MEDIA]
    first, then = play(CALL + second)
    assert is_the_call([first])
    assert is_the_call([then], "call-2")
    later = sent(shifted(OUT, time_s=20, ssrc=7))
    assert summary(play(MEDIA + later)) == [("rtp-00000001-5000", 1, 2), ("rtp-00000008-5000", 8)]


def test_who_called_is_given_only_when_asked_for():
    assert "555123" not in repr(play(CALL))
    (call,) = play(CALL, identities=True)
    assert (call.caller, call.callee) == (
        "sip:+15551230001@a.example",
        "sip:+15551230002@b.example",
    )


def test_an_id_cannot_steer_a_terminal():
    (call,) = play(dialog(call_id="a\x1b[2J\u202e" + "x" * 999) + MEDIA)
    assert call.id == "a\ufffd[2J\ufffd" + "x" * 250


def test_a_message_over_the_limit_is_refused_and_the_next_is_read():
    huge = sip("INVITE", call_id="huge").replace(b"Length: 0", b"Length: 99999999999")
    (call,) = play(
        [
            (0.1, tcp((ALICE, 5060), (BOB, 5060), -300 - len(huge), huge)),
            *segments(dialog(), 999),
            *MEDIA,
        ]
    )
    assert (call.id, call.notes) == (
        "call-1",
        ["a SIP message was over the limit of 256 KiB, and was not read"],
    )


def test_too_many_streams_are_refused(monkeypatch):
    monkeypatch.setattr(tracking, "MOST_STREAMS", 5)
    with pytest.raises(AudioError, match="more than 5 RTP streams"):
        play([entry for port in range(6) for entry in sent(OUT[:12], (ALICE, port))])


def test_a_call_comes_before_the_capture_ends_and_can_go_to_another_process(monkeypatch):
    def pipe():
        yield pcap([*CALL, signal(9, ALICE, BOB, sip("OPTIONS"))])
        raise AssertionError("it waited for more")

    monkeypatch.setattr(spool, "MOST_MEMORY_BYTES", 10000)
    call = pickle.loads(pickle.dumps(next(find_calls(pipe()))))
    sound = np.concatenate([piece[1] for _, piece in call.pieces() if piece and piece.party == 1])
    assert np.array_equal(sound, from_g711(TONES[1]))


def test_memory_does_not_grow_with_the_capture():
    def peak_bytes(count):
        calls = (
            dialog(start_s=9 * n + 0.5, end_s=9 * n + 3, call_id=f"call-{n}")
            + [(9 * n + time_s, packet) for time_s, packet in MEDIA]
            for n in range(count)
        )
        pieces = [pcap(traffic) for traffic in calls]
        tracemalloc.start()
        assert sum(1 for _ in find_calls(pieces)) == count
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(100) < 1.5 * peak_bytes(5)


@given(
    st.sampled_from(["pcap", "pcapng"]),
    st.dictionaries(st.integers(0, 3000), st.integers(0, 255), max_size=30),
)
def test_damage_gives_calls_or_an_audio_error(form, changes):
    data = bytearray(FORMS[form]())
    for position, value in changes.items():
        data[position] = value
    try:
        calls = play(bytes(data))
    except AudioError as error:
        assert "capture" in str(error)  # noqa: PT017
    else:
        assert all(len(party.sound) < party.rate_hz * 1000 for c in calls for party in c.parties)
