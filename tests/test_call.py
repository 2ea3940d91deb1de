"""A call gives the same result however its parties arrive."""

import json
import pickle

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import voxgauge
from voxgauge import dsp

RATE = 8000


@pytest.fixture(scope="module")
def parties(speech, with_noise):
    """They take turns for 23 s, on lines with a little noise."""
    talk = dsp.resample(speech, 16000, RATE)
    first, second = np.r_[talk, 0 * talk, talk], np.r_[0 * talk, talk, 0 * talk]
    return with_noise(first, 35), with_noise(second[::-1], 20)[::-1].copy()


@pytest.fixture(scope="module")
def stereo(parties):
    return np.stack(parties, axis=1)


@settings(max_examples=12)
@given(
    st.sampled_from(["neural", "anique"]),
    st.lists(st.tuples(st.integers(0, 1), st.sampled_from([1, 160, 3001, 50_000])), max_size=40),
)
def test_any_interleaving_gives_exactly_the_result_of_the_file(parties, stereo, method, pushes):
    call, done, windows = voxgauge.Call(RATE, parties=2, method=method), [0, 0], []
    for party, size in [*pushes, (1, len(stereo)), (0, len(stereo))]:
        windows += call.push(party, parties[party][done[party] : done[party] + size])
        done[party] += size
        if size == 3001:
            call.current()
    result = call.finish()
    assert result == voxgauge.score(stereo, RATE, method=method)
    for party in result.channels:
        assert tuple(w for w in windows if w.channel == party.channel) == party.windows[:-1]


def test_legs_stored_apart_score_as_one_file_does(parties, stereo, tmp_path):
    paths = [tmp_path / "a-in.wav", tmp_path / "a-out.wav"]
    for path, leg in zip(paths, parties, strict=True):
        soundfile.write(path, leg, RATE, "FLOAT")
    expected = voxgauge.score(stereo, RATE)
    assert voxgauge.score_call(paths) == voxgauge.score_call(parties, rate=RATE) == expected
    assert voxgauge.score(stereo.T, RATE) == expected


def test_legs_may_differ_in_rate_and_length(parties, stereo):
    short = parties[1][: 16 * RATE]
    padded = np.stack([parties[0], np.pad(short, (0, len(stereo) - len(short)))], axis=1)
    assert voxgauge.score_call([parties[0], short], RATE) == voxgauge.score(padded, RATE)
    mixed = voxgauge.score_call([parties[0], dsp.resample(short, RATE, 44100)], [RATE, 44100])
    for ours, same_rate in zip(mixed.channels, voxgauge.score(padded, RATE).channels, strict=True):
        assert ours.duration_s == pytest.approx(same_rate.duration_s, abs=0.001)
        assert ours.mos == pytest.approx(same_rate.mos, abs=0.15)


def test_a_recording_has_all_findings_and_each_party_its_own(parties):
    result = voxgauge.score(np.c_[parties[0] / 50, 0 * parties[0]], RATE)
    assert [[f.code for f in party.findings] for party in result.channels] == [
        ["too_quiet"],
        ["one_way"],
    ]
    assert {(f.code, f.channel) for f in result.findings} == {("too_quiet", 0), ("one_way", 1)}
    assert result.flags == tuple(finding.text for finding in result.findings)
    assert (result.channel, result.mos) == (0, result.channels[0].mos)


def test_a_result_is_plain_data(stereo):
    result = voxgauge.score(stereo, RATE)
    plain = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert plain == result.to_dict()
    assert [party["mos"] for party in plain["channels"]] == [c.mos for c in result.channels]
    assert plain["measures"]["snr_db"] == result.measures.snr_db
    assert pickle.loads(pickle.dumps(result)) == result
    assert f"<td>{result.mos:.2f}</td>" in result._repr_html_()


def test_bytes_and_tensors_score_as_their_samples_do(examples, speech):
    torch = pytest.importorskip("torch")
    expected = voxgauge.score(speech, 16000)
    assert voxgauge.score((examples / "synthetic_clean.flac").read_bytes()) == expected
    tensor = torch.tensor(speech, requires_grad=True)[None]
    assert voxgauge.score(tensor, 16000) == expected
    coarse = tensor.bfloat16()
    assert voxgauge.score(coarse, 16000) == voxgauge.score(coarse.float(), 16000)


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda: voxgauge.Call(RATE, 0), "0 parties"),
        (lambda: voxgauge.Call([RATE, RATE], 3), "3 parties, but 2 rates"),
        (lambda: voxgauge.Call(RATE).push(2, np.zeros(9)), "no party 2"),
        (lambda: voxgauge.Call(RATE).gap(0, -1), "gap lasts from 0"),
        (lambda: voxgauge.Call(RATE).gap(0, float("nan")), "gap lasts from 0"),
        (lambda: voxgauge.score_call("call.wav"), "list of 1 to 64"),
        (lambda: voxgauge.score_call([np.zeros(9)] * 2), "needs its sample rate"),
        (lambda: voxgauge.score_call([np.zeros((9, 2))] * 2, RATE), "leg 0 has 2 channels"),
    ],
)
def test_misuse_names_its_cause(misuse, words):
    with pytest.raises(voxgauge.Error, match=words):
        misuse()
