"""Each codec in RTP, against what its encoder's own decoder makes of the same frames."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from packets import A, B, coded, cut, dialog, g711, hear, pcap, play, sdp, sent, shifted, stream

from voxgauge.audio import libraries
from voxgauge.capture import codecs
from voxgauge.dsp import resample

AMR_BITS = {"amr_nb": {7: 244, 4: 148, 0: 95, 8: 39}, "amr_wb": {2: 253, 8: 477, 9: 40}}
# encoding: the simulator's codec, its rate, kbit/s, and ticks in a frame
CODECS = {
    "PCMU/8000": ("ulaw", 8000, 64, 80),
    "G722/8000": ("g722", 16000, 64, 80),
    "AAL2-G726-16/8000": ("g726", 8000, 16, 80),
    "AAL2-G726-40/8000": ("g726", 8000, 40, 80),
    "G726-32/8000": ("g726", 8000, 32, 80),
    "GSM/8000": ("gsm", 8000, 13, 160),
    "G729/8000": ("g729", 8000, 8, 80),
    "AMR/8000": ("amr_nb", 8000, 12.2, 160),
    "AMR-WB/16000": ("amr_wb", 16000, 12.65, 320),
    "opus/48000/2": ("opus", 16000, 24, 960),
    "speex/8000": ("speex", 8000, 11, 160),
    "speex/16000": ("speex", 16000, 16.8, 320),
}


@pytest.fixture(scope="module")
def voice(speech, missing):
    if packages := libraries.missing_packages():
        missing(f"needs {' '.join(packages)}")
    voices = {16000: speech[8000:56000], 8000: resample(speech[8000:56000], 16000, 8000)}
    return voices.__getitem__


def amr_payload(codec, frames, is_octet_aligned):
    """From frames in the storage format, bit by bit as in RFC 4867."""
    entries = [f"{n < len(frames) - 1:b}{f[0] >> 3:04b}1" for n, f in enumerate(frames)]
    bodies = ["".join(f"{b:08b}" for b in f[1:])[: AMR_BITS[codec][f[0] >> 3]] for f in frames]
    fields = ["1111", *entries, *bodies]
    bits = "".join(f + "0" * (-len(f) % 8 * is_octet_aligned) for f in fields)
    return (int(bits, 2) << -len(bits) % 8).to_bytes((len(bits) + 7) // 8)


def packets_of(encoding, voice, dtx=False, lost=()):
    codec, rate_hz, kbps, ticks = CODECS[encoding]
    samples = voice(rate_hz).copy()
    if dtx:
        samples[rate_hz : 2 * rate_hz] = np.random.default_rng(0).normal(0, 3e-4, rate_hz)
    frames, expected = coded(codec, samples, rate_hz, kbps, dtx, lost)
    if codec in AMR_BITS:
        frames = [amr_payload(codec, [f], False) if f[0] >> 3 != 15 else b"" for f in frames]
    elif encoding.startswith("G726"):  # RTP fills each byte from its other end.
        frames = [bytes(byte >> 4 | byte << 4 & 255 for byte in frame) for frame in frames]
    packets = stream(frames, ticks, ticks / int(encoding.split("/")[1]), type=96)
    return [packet for n, packet in enumerate(packets) if n not in lost], expected


def described(encoding):
    return dialog(*(sdp(end, "96", f"rtpmap:96 {encoding}") for end in (A, B)))


def match_db(party, expected, rate_hz):
    """How far the difference is under the signal."""
    heard = resample(party.sound, party.rate_hz, rate_hz)
    assert len(heard) == pytest.approx(len(expected), abs=rate_hz * 0.16)
    heard, expected = heard[: len(expected)], expected[: len(heard)]
    return 10 * np.log10(np.sum(expected**2) / (np.sum((heard - expected) ** 2) + 1e-12))


def envelopes_match(party, expected, rate_hz):
    heard = resample(party.sound, party.rate_hz, rate_hz)
    size = rate_hz // 20
    count = min(len(heard), len(expected)) // size
    return np.corrcoef([x[: count * size].reshape(count, -1).std(1) for x in (heard, expected)])[
        0, 1
    ]


@pytest.mark.parametrize("encoding", CODECS)
def test_each_codec_is_decoded(encoding, voice):
    packets, expected = packets_of(encoding, voice)
    party = hear(packets, *described(encoding))
    assert party.network.codec == encoding.partition("/")[0]
    assert match_db(party, expected, CODECS[encoding][1]) > (10 if "opus" in encoding else 80)


@pytest.mark.parametrize("encoding", CODECS)
def test_each_codec_conceals_a_loss(encoding, voice):
    rate_hz, count = CODECS[encoding][1], len(packets_of(encoding, voice)[0])
    loudest = int(np.argmax(voice(rate_hz).reshape(count, -1).std(1)))
    packets, expected = packets_of(encoding, voice, lost={loudest})
    party = hear(packets, *described(encoding))
    frames = party.sound.reshape(count, -1)
    assert (party.gaps, party.network.packets_lost) == ([], 1)
    if encoding[:3] in ("AMR", "spe") or encoding == "G729/8000":
        assert match_db(party, expected, rate_hz) > 80
    else:
        assert frames[loudest].std() > 0.3 * frames[loudest - 1].std()


@pytest.mark.parametrize("encoding", ["G729/8000", "AMR/8000", "AMR-WB/16000"])
def test_a_codecs_own_comfort_noise_fills_its_pauses(encoding, voice):
    packets, expected = packets_of(encoding, voice, dtx=True)
    party = hear(packets, *described(encoding))
    assert len(packets) < 0.85 * len(packets_of(encoding, voice)[0])
    assert (party.gaps, party.network.packets_lost) == ([], 0)
    assert match_db(party, expected, CODECS[encoding][1]) > 80


@pytest.mark.parametrize("is_octet_aligned", [False, True])
@pytest.mark.parametrize("per_packet", [1, 2])
@pytest.mark.parametrize(
    ("encoding", "kbps"), [("AMR/8000", 4.75), ("AMR/8000", 7.4), ("AMR-WB/16000", 23.85)]
)
def test_amrs_packing_is_found_from_its_payloads(
    encoding, kbps, per_packet, is_octet_aligned, voice
):
    codec, rate_hz, _, ticks = CODECS[encoding]
    frames, expected = coded(codec, voice(rate_hz), rate_hz, kbps)
    payloads = [amr_payload(codec, some, is_octet_aligned) for some in cut(frames, per_packet)]
    packets = stream(payloads, ticks * per_packet, 0.02 * per_packet, type=96)
    assert match_db(hear(packets, payload_types={96: encoding}), expected, rate_hz) > 80


@pytest.mark.parametrize(
    ("packed", "stated"),
    [("G726-32/8000", "AAL2-G726-32/8000"), ("AAL2-G726-40/8000", "G726-40/8000")],
)
def test_g726_is_heard_whichever_packing_it_claims(packed, stated, voice):
    packets, expected = packets_of(packed, voice)
    assert match_db(hear(packets, *described(stated)), expected, 8000) > 80


@pytest.mark.parametrize("order", [">i2", "<i2"])
def test_l16_is_heard_in_either_byte_order_with_its_channels_mixed(order, voice):
    pcm = (voice(16000) * 32768).astype(">i2")
    payloads = cut(np.stack([pcm, np.zeros_like(pcm)], 1).astype(order).tobytes(), 640)
    party = hear(stream(payloads, 160, 0.01, type=96), *described("L16/16000/2"))
    assert np.array_equal(party.sound, pcm / 65536)


@pytest.mark.parametrize("encoding", sorted(CODECS.keys() - {"PCMU/8000", "AAL2-G726-40/8000"}))
def test_ffmpeg_stands_in_for_a_missing_library(encoding, voice, monkeypatch):
    packets, expected = packets_of(encoding, voice, dtx=encoding[:3] in ("AMR", "G72"))
    monkeypatch.setattr(codecs, "missing_packages", lambda names: ["absent"])
    party = hear(packets, *described(encoding))
    assert envelopes_match(party, expected, CODECS[encoding][1]) > 0.97
    assert not any(lost for *_, lost in party.gaps)


def test_a_missing_decoder_is_named_with_how_to_get_it(voice, monkeypatch):
    packets, _ = packets_of("G729/8000", voice)
    monkeypatch.setattr(libraries, "_locate", lambda name: None)
    monkeypatch.setitem(sys.modules, "av", None)
    party = hear(packets, *described("G729/8000"))
    assert all(word in party.unheard for word in ("G729", "install libbcg729-0", "[ffmpeg]"))
    assert party.network.packets == len(packets)
    assert "no decoder for EVS" in hear(packets, *described("EVS/16000")).unheard


@pytest.mark.parametrize("encoding", ["AMR/8000", "AMR-WB/16000", "opus/48000/2"])
def test_an_undescribed_payload_type_gets_figures_and_a_hint(encoding, voice):
    packets, _ = packets_of(encoding, voice, lost={70})
    party, name = hear(packets), encoding.partition("/")[0]
    assert f"--payload-type 96={name} " in party.unheard
    assert (party.network.packets_lost, party.network.jitter_ms) == (1, pytest.approx(0, abs=0.01))
    assert hear(packets, payload_types=f"96={name}").sound.any()


def test_a_change_of_codec_is_heard_at_the_higher_rate(voice):
    wide, expected = packets_of("G722/8000", voice)
    narrow = stream(cut(g711(voice(8000)), 160), sequence=-50, timestamp=5000 - 24000)
    party = hear(narrow + shifted(wide, time_s=3), *described("G722/8000"))
    assert (party.network.codec, party.rate_hz) == ("PCMA+G722", 16000)
    assert np.array_equal(party.sound[48000:], expected)
    assert np.corrcoef(party.sound[:48000], resample(voice(8000), 8000, 16000))[0, 1] > 0.999


@pytest.mark.parametrize("encoding", CODECS)
@pytest.mark.parametrize("tag_bytes", [4, 10])
def test_undeclared_encryption_is_never_played(encoding, tag_bytes, voice):
    packets, _ = packets_of(encoding, voice)
    cipher = np.random.default_rng(tag_bytes)
    # ZRTP lets the first packets go in the clear.
    packets[20:] = [
        replace(p, payload=cipher.bytes(len(p.payload) + tag_bytes)) for p in packets[20:]
    ]
    party = hear(packets, *described(encoding))
    assert "encrypted" in party.unheard
    assert not party.sound.any()
    assert party.network.packets == len(packets)


def test_declared_encryption_is_believed_only_if_it_is_agreed(voice):
    packets = stream(cut(g711(voice(8000)), 160))
    secure = [sdp(end, protocol="RTP/SAVP") for end in (A, B)]
    assert "SRTP" in hear(packets, *dialog(*secure)).unheard
    assert hear(packets, *dialog(sdp(A, "8", "crypto:1 AES_CM_128_HMAC_SHA1_80 x"))).unheard is None


def test_a_capture_of_headers_alone_gets_figures(voice):
    (call,) = play(pcap(sent(stream(cut(g711(voice(8000)), 160))), snap=96))
    assert "tcpdump -s 0" in call.parties[0].unheard
    assert call.parties[0].network.packets == 150
