"""`--min-mos`, `--fail-on`, `--detail` and Parquet."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
import soundfile
from bulk import COMMAND, faulty_call

import voxgauge
from voxgauge.tables import parquet


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch, speech, with_noise):
    monkeypatch.chdir(tmp_path)
    os.mkdir("calls")
    soundfile.write("calls/clean.wav", speech[:64000], 16000)
    soundfile.write("calls/noisy.wav", with_noise(speech[:64000], 5), 16000)
    Path("calls/short.wav").write_bytes(Path("calls/clean.wav").read_bytes()[:-20000])


def named(run):
    return [line.split(": ")[1] for line in run.stderr.splitlines() if line.startswith("Alert: ")]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--min-mos=1", []),
        ("--min-mos=3", ["calls/noisy.wav"]),
        ("--fail-on=one_way --fail-on=tone", []),
        ("--fail-on=one_way --fail-on=audio_missing", ["calls/short.wav"]),
        ("--fail-on=audio_missing --min-mos=3 --detail", ["calls/noisy.wav", "calls/short.wav"]),
    ],
)
@pytest.mark.parametrize("output", ["out.csv", "out.jsonl"])
def test_an_alert_names_the_calls_and_resuming_changes_nothing(cli, arguments, expected, output):
    command = "score", "calls", "--jobs=1", "-o", output, "--resume", *arguments.split()
    first, again = cli(*command), cli(*command)
    assert (named(first), first.exit_code) == (expected, 3 if expected else 0)
    assert first.stderr.splitlines()[:-1] == again.stderr.splitlines()[:-1]
    assert (again.exit_code, "3 files done before" in again.stderr) == (first.exit_code, True)


def test_silence_does_not_pass_a_gate_and_a_bad_file_hides_no_alert(cli):
    soundfile.write("silent.wav", np.zeros(16000), 8000)
    run = cli("score", "silent.wav", "gone.wav", "--min-mos=1", "--jobs=1")
    assert "Alert: silent.wav: no score (no_speech)" in run.stderr
    assert (run.exit_code, "1 of 2 files could not be read" in run.stderr) == (3, True)
    assert cli("score", "gone.wav", "--min-mos=1").exit_code == 1


@pytest.mark.parametrize("argument", ["--fail-on=oneway", "--min-mos=nan"])
def test_an_alert_that_could_never_fire_is_refused(cli, argument):
    assert cli("score", "calls", argument).exit_code == 2


def test_detail_gives_the_rows_and_the_alert_of_a_pipe(cli, speech, with_noise):
    def rows(text):
        cells = (json.loads(line) | {"file": "", "fingerprint": ""} for line in text.splitlines())
        return [row for row in cells if row["span"] != "start"]

    call = faulty_call(speech, with_noise)
    soundfile.write("faulty.wav", np.c_[call, 0 * call], 16000)
    options = "--format=jsonl", "--fail-on=tone"
    file = cli("score", "faulty.wav", "--detail", *options)
    with open("faulty.wav", "rb") as audio:
        pipe = subprocess.run(
            [*COMMAND, "-", *options], stdin=audio, capture_output=True, text=True
        )
    assert sorted(rows(file.stdout), key=str) == sorted(rows(pipe.stdout), key=str)
    assert {row["span"] for row in rows(file.stdout)} == {"window", "event", "finding", "whole"}
    assert (file.exit_code, pipe.returncode, pipe.stderr) == (3, 3, "Alert: -: tone on channel 0\n")


@pytest.mark.parametrize("output", ["out.csv", "out.jsonl"])
def test_a_table_is_not_resumed_in_more_detail(cli, output):
    cli("score", "calls/clean.wav", "-o", output)
    assert "without --detail" in cli("score", "calls", "-o", output, "--resume", "--detail").stderr


@pytest.mark.parametrize("detail", [False, True])
def test_parquet_holds_the_same_rows_in_typed_columns(cli, monkeypatch, detail):
    monkeypatch.setattr(parquet, "ROWS_PER_GROUP", 3)
    paths = ["calls", os.fsdecode(b"caf\xe9.wav")]
    cli("score", *paths, "--jobs=1", "-o", "out.parquet", *["--detail"] * detail)
    table = pyarrow.parquet.read_table("out.parquet")
    assert table.to_pylist() == list(voxgauge.score_many(paths, jobs=1).rows(detail=detail))
    assert [str(table[name].type) for name in ("srmr", "packets", "call")] == [
        "double",
        "int64",
        "string",
    ]


def test_parquet_without_its_extra_is_an_error_and_not_csv(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "voxgauge.tables.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "'parquet' extra" in cli("score", "calls", "-o", "out.parquet").stderr
    assert os.listdir() == ["calls"]
