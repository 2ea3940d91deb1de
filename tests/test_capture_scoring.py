"""Captures through the interfaces that users have."""

import csv
import io
import json
import signal as signals
import subprocess
import sys

import numpy as np
import pytest
from packets import A, B, cut, dialog, from_g711, g711, pcap, sdp, sent, stream

import voxgauge
from voxgauge.dsp import resample


@pytest.fixture(scope="module")
def voice(speech):
    return resample(speech, 16000, 8000)


def turns(voice):
    """Each party's samples, as they take turns."""
    line = np.random.default_rng(0).normal(0, 3e-4, len(voice))
    return np.concatenate([voice, line]), np.concatenate([line, voice])


def call(voice, call_id="call-1", port=4000, end_s=17):
    a, b = (A[0], port), (B[0], port)
    out, back = (stream(cut(g711(x), 160), ssrc=n) for n, x in enumerate(turns(voice), 1))
    signalling = dialog(sdp(a), sdp(b), call_id=call_id, end_s=end_s)
    return signalling + sent(out, a, b) + sent(back, b, a)


def score(traffic, **options):
    return voxgauge.score(io.BytesIO(pcap(traffic)), **options)


def test_a_clean_capture_scores_as_its_audio(voice):
    result = score(call(voice))
    legs = [from_g711(b"".join(cut(g711(x), 160))) for x in turns(voice)]
    expected = voxgauge.score_call(legs, rate=8000)
    assert [p.mos for p in result.channels] == pytest.approx([p.mos for p in expected.channels])
    assert (result.call.id, result.findings, result.flags) == ("call-1", (), ())
    assert result.network.emodel_mos == pytest.approx(4.41, abs=0.005)
    assert "555123" not in json.dumps(result.to_dict())


def test_a_direction_that_was_not_captured_is_not_one_way_but_a_silent_one_is(voice):
    spoken = sent(stream(cut(g711(turns(voice)[0]), 160)))
    idle = sent(stream([b"\xd5" * 160] * len(spoken), ssrc=2), B, A)
    assert score(dialog() + spoken).findings == ()
    assert [finding.code for finding in score(dialog() + spoken + idle).findings] == ["one_way"]


def test_perfect_packets_with_bad_speech_are_put_in_words(voice, with_noise):
    result = score(sent(stream(cut(g711(with_noise(voice, 3)), 160))))
    assert any("the packets arrived well, but the speech is poor" in flag for flag in result.flags)


def test_an_encrypted_call_has_figures_and_no_score():
    cipher = np.random.default_rng(0)
    result = score(sent(stream([cipher.bytes(170) for _ in range(200)])))
    assert (result.status, result.mos, result.network.packets) == ("not_decoded", None, 200)
    assert "encrypted" in result.message


def test_a_capture_that_is_cut_off_is_scored_with_a_finding(voice):
    result = voxgauge.score(io.BytesIO(pcap(call(voice))[:-9999]))
    assert result.status == "ok"
    assert [finding.code for finding in result.findings] == ["audio_missing"]


def test_text_from_a_capture_stays_text(voice, cli, tmp_path):
    path, hostile = tmp_path / "trace.pcap", "=<script>alert(1)</script>"
    path.write_bytes(pcap(call(voice, hostile) + call(voice, "call-2", 4002)))
    assert [result.call.id for result in voxgauge.score_many(path, jobs=1)] == [hostile, "call-2"]
    assert cli("score", path, "--jobs=1", "-o", tmp_path / "scores.csv").exit_code == 0
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    assert [row["ssrc"] for row in rows] == ["0x00000001", "0x00000002"] * 2
    assert rows[0]["call"].endswith(hostile)
    assert not rows[0]["call"].startswith("=")


def test_a_pipe_gives_a_call_once_it_is_hung_up_and_the_rest_at_ctrl_c(voice):
    command = [sys.executable, "-m", "voxgauge", "score", "-", "--format=jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(pcap(call(voice) + call(voice, "unfinished", 4002, end_s=None)))
        process.stdin.flush()
        rows = (row for row in map(json.loads, process.stdout) if row["packets"])
        assert [next(rows)["call"], next(rows)["call"]] == ["call-1"] * 2
        process.send_signal(signals.SIGINT)
        assert [row["call"] for row in rows] == ["unfinished"] * 2
    assert process.returncode == 130
