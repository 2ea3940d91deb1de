"""A file may hold several calls, and each gets its own rows."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from bulk import COMMAND, csv_rows
from packets import A, B, cut, dialog, g711, pcap, sdp, sent, stream

import voxgauge
from voxgauge.batch import job

IDS = ["first", "=1+1", "a;@b"]


@pytest.fixture(scope="module")
def capture(speech):
    traffic, payloads = [], cut(g711(speech[8000:48000:2]), 160)
    for number, call_id in enumerate(IDS):
        a, b, start_s = (A[0], 4000 + 2 * number), (B[0], 5000 + 2 * number), 1.0 + number
        traffic += dialog(sdp(a), sdp(b), start_s - 0.5, start_s + 3, call_id=call_id)
        traffic += sent(stream(payloads, start_s=start_s), a, b)
        traffic += sent(stream(payloads[::-1], start_s=start_s, ssrc=7), b, a)
    return pcap(traffic)


@pytest.fixture(autouse=True)
def trace(tmp_path, monkeypatch, capture):
    monkeypatch.chdir(tmp_path)
    os.mkdir("calls")
    Path("calls/trace.pcap").write_bytes(capture)


def test_each_call_has_its_result():
    results = list(voxgauge.score_many("calls", jobs=1))
    assert [(r.file, r.call.id, len(r.channels)) for r in results] == [
        ("calls/trace.pcap", call_id, 2) for call_id in IDS
    ]


def test_features_name_their_call(cli):
    rows = csv_rows(cli("features", "calls", "--jobs=1").stdout)
    assert [row["call"] for row in rows[::2]] == ["first", "'=1+1", "a;@b"]
    cli("features", "calls", "--jobs=1", "-o", "features.npz")
    with np.load("features.npz") as saved:
        assert (saved["calls"].tolist()[::2], saved["features"].shape) == (IDS, (6, 319))


def test_text_from_a_capture_stays_text_and_identities_are_given_only_on_request(cli):
    run = cli("score", "calls", "--format=csv")
    assert [row["call"] for row in csv_rows(run.stdout)[::2]] == ["first", "'=1+1", "a;@b"]
    assert ('"a;@b"' in run.stdout, "1555" in run.stdout) == (True, False)
    assert run.stderr.startswith("1 file, 3 calls, 6 rows")
    row = csv_rows(cli("score", "calls", "--format=csv", "--identities").stdout)[0]
    assert ("15551230001" in row["caller"], "15551230002" in row["callee"]) == (True, True)


def test_the_table_names_each_call(cli):
    header, *lines = cli("score", "calls/trace.pcap").stdout.splitlines()
    assert (header.split()[0], len(lines)) == ("MOS", 6)
    assert "calls/trace.pcap, call first" in lines[0]


def test_workers_share_a_large_capture_and_write_what_one_does(cli, monkeypatch):
    one = cli("score", "calls", "--format=csv", "--jobs=1").stdout
    monkeypatch.setattr(job, "LARGE_CAPTURE_BYTES", 0)
    monkeypatch.setattr(job, "feed", None)  # Nothing can be scored in this process.
    assert cli("score", "calls", "--format=csv", "--jobs=2").stdout == one


@pytest.mark.parametrize("arguments", [["-o", "out.csv"], ["-o", "out.jsonl", "--detail"]])
def test_a_table_torn_between_calls_is_completed(cli, arguments):
    def resumed():
        run = cli("score", "calls", "--resume", "--jobs=1", *arguments)
        return table.read_bytes(), "1 file done before" in run.stderr

    table = Path(arguments[1])
    whole, _ = resumed()
    lines = whole.splitlines(keepends=True)
    for kept in lines[:2], lines[:3], lines[:-2], lines[:-1], lines[:1] + lines[-2:]:
        table.write_bytes(b"".join(kept))
        assert resumed() == (whole, False)
    assert resumed() == (whole, True)


def test_the_calls_before_a_failure_keep_their_rows_even_when_the_file_goes(cli, monkeypatch):
    def failing(self, file):
        yield next(original(self, file))
        raise voxgauge.AudioError("damaged")

    original = job.Job._captured_calls
    monkeypatch.setattr(job, "LARGE_CAPTURE_BYTES", 0)
    monkeypatch.setattr(job.Job, "_captured_calls", failing)
    command = "score", "calls/trace.pcap", "-o", "out.csv", "--resume", "--jobs=1"
    assert "1 of 1 files could not be read" in cli(*command).stderr
    os.remove("calls/trace.pcap")
    cli(*command)
    rows = csv_rows(Path("out.csv").read_text())
    assert [(row["call"], row["status"] == "error") for row in rows] == [
        ("first", False),
        ("first", False),
        ("", True),
    ]


def test_a_capture_on_a_pipe_raises_an_alert_for_each_call(capture):
    run = subprocess.run([*COMMAND, "-", "--min-mos=5"], input=capture, capture_output=True)
    named = [line.split(": ")[1] for line in run.stderr.decode().splitlines()]
    assert (run.returncode, named) == (3, [f"-, call {call_id}" for call_id in IDS])
