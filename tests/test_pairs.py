"""Legs stored apart are scored as one call, and no leg is ever dropped."""

import os
from pathlib import Path

import pytest
import soundfile
from bulk import csv_rows
from hypothesis import given
from hypothesis import strategies as st

import voxgauge
from voxgauge.batch.pairs import Pairing, files_of


@pytest.fixture(autouse=True)
def legs(tmp_path, monkeypatch, speech):
    monkeypatch.chdir(tmp_path)
    os.mkdir("calls")
    soundfile.write("calls/a-in.wav", speech[8000:56000], 16000)
    soundfile.write("calls/a-out.wav", speech[64000:104000:2], 8000)
    os.link("calls/a-in.wav", "calls/b-out.wav")


@pytest.fixture
def run(cli):
    def run(*arguments):
        run.last = cli("score", *arguments, "--pair", "-in", "-out", "--jobs=1", "-o", "out.csv")
        return csv_rows(Path("out.csv").read_text())

    return run


def test_a_pair_gives_the_rows_of_one_call_and_a_lone_leg_its_own(run):
    rows = run("calls")
    assert [(row["file"], row["channel"], row["call"]) for row in rows] == [
        ("calls/a-in.wav", "0", "calls/a"),
        ("calls/a-out.wav", "1", "calls/a"),
        ("calls/b-out.wav", "0", "calls/b"),
    ]
    call = voxgauge.score_call(["calls/a-in.wav", "calls/a-out.wav"])
    assert [float(row["mos"]) for row in rows[:2]] == [round(r.mos, 3) for r in call.channels]
    assert (rows[2]["status"], "b-in.wav, was not found" in rows[2]["message"]) == ("ok", True)
    assert (run.last.exit_code, "1 leg without a partner" in run.last.stderr) == (0, True)


def test_one_leg_brings_its_partner_in_python_too():
    (result,) = voxgauge.score_many("calls/a-out.wav", pair=("-in", "-out"))
    assert (result.legs, len(result.channels)) == (("calls/a-in.wav", "calls/a-out.wav"), 2)


def test_a_leg_is_scored_alone_if_its_partner_cannot_be_read(run):
    Path("calls/a-out.wav").write_text("not audio")
    good, bad, _ = rows = run("calls")
    assert (good["status"], bad["file"], bad["status"]) == ("ok", "calls/a-out.wav", "error")
    assert "without its other leg: calls/a-out.wav: not readable" in good["message"]
    assert (run("calls", "--resume"), run.last.exit_code) == (rows, 1)


def test_resuming_joins_a_leg_that_came_late_and_keeps_a_call_that_lost_one(run):
    run("calls")
    soundfile.write("calls/b-in.wav", *soundfile.read("calls/a-out.wav"))
    joined = run("calls", "--resume")
    assert joined == run("calls", "--overwrite")
    assert [row["channels"] for row in joined] == ["2"] * 4
    for name in "calls/a-out.wav", "calls/b-in.wav":
        os.remove(name)
    assert run("calls", "--resume") == joined


def test_a_table_of_pairs_is_not_resumed_without_them(cli, run):
    run("calls")
    assert "other options" in cli("score", "calls", "-o", "out.csv", "--resume").stderr


@pytest.mark.parametrize(
    ("suffixes", "names"),
    [
        (("-in", "-out"), ("x-IN.WAV", "./x-Out.gsm")),
        (("-in.wav", "-out.wav"), ("x-in.wav", "x-out.wav")),
        (("local", "nonlocal"), ("xlocal.wav", "xnonlocal.wav")),
        (("rx", "tx"), ("1/rx.wav", "1/tx.wav")),
    ],
)
def test_legs_are_found_as_people_name_them(suffixes, names):
    assert [legs.files for legs in Pairing.of(suffixes).join(names[::-1])] == [names]


NAMES = [
    stem + side + extension
    for stem in ("x", "y/x")
    for side in ("-in", "-IN", "-out", "")
    for extension in (".wav", ".gsm")
]


@given(st.lists(st.sampled_from(NAMES), unique=True, min_size=3))
def test_every_file_is_in_exactly_one_call(files):
    calls = Pairing.of(("-in", "-out")).join(files)
    assert sorted(file for call in calls for file in files_of(call)) == sorted(files)
