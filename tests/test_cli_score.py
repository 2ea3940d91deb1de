import csv
import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import voxgauge


@pytest.fixture
def folder(tmp_path, examples, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("calls/march").mkdir(parents=True)
    shutil.copy(examples / "synthetic_call.wav", "calls/march/A.WAV")
    shutil.copy(examples / "synthetic_clean.flac", "calls/b.flac")
    soundfile.write("calls/silent.wav", np.zeros(16000), 8000)
    Path("calls/march/up").symlink_to("..")
    Path("calls/notes.txt").write_text("not audio")
    Path("calls/._b.flac").write_text("Finder's notes")
    return Path("calls")


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_a_folder_gives_a_row_for_each_file_and_channel(cli, folder):
    run = cli("score", folder, "--format", "csv")
    rows = csv_rows(run.stdout)
    assert run.exit_code == 0
    assert [(r["file"], r["channel"], r["status"]) for r in rows] == [
        ("calls/b.flac", "0", "ok"),
        ("calls/march/A.WAV", "0", "ok"),
        ("calls/march/A.WAV", "1", "ok"),
        ("calls/silent.wav", "0", "no_speech"),
    ]
    expected = voxgauge.score("calls/march/A.WAV").channels[1]
    got = [float(rows[2][column]) for column in ("mos", "mos_low", "mos_high")]
    assert got == pytest.approx([expected.mos, *expected.interval], abs=0.001)
    assert (rows[3]["mos"], rows[3]["message"]) == ("", "silence or an idle line")


def test_json_lines_hold_numbers_and_nulls(cli, folder):
    run = cli(
        "score", folder / "silent.wav", folder / "b.flac", "--format=jsonl", "--scale=narrowband"
    )
    silent, clean = map(json.loads, run.stdout.splitlines())
    assert (silent["mos"], silent["speech_level_dbov"]) == (None, None)
    assert clean["mos"] == round(voxgauge.score(folder / "b.flac", scale="narrowband").mos, 3)
    assert (clean["scale"], clean["model"]) == ("narrowband", "neural-1")


def test_the_table_shows_the_score_and_its_scale(cli, folder):
    row = cli("score", folder / "b.flac").stdout.splitlines()[1].split()
    assert row[0] == f"{voxgauge.score(folder / 'b.flac').mos:.2f}"
    assert row[-4:] == ["wideband", "ok", "0", "calls/b.flac"]


def test_bad_files_get_rows_and_the_run_goes_on(cli, folder):
    Path("empty").mkdir()
    run = cli("score", "gone.wav", folder / "notes.txt", "empty", folder / "b.flac", "--format=csv")
    rows = csv_rows(run.stdout)
    assert [r["status"] for r in rows] == ["error", "error", "error", "ok"]
    assert rows[0]["message"] == "No such file or directory"
    assert rows[2]["message"] == "the folder holds no audio files"
    assert run.exit_code == 1
    assert "3 of 4 files" in run.stderr


def test_an_output_takes_its_format_from_its_name_and_is_not_replaced_unasked(cli, folder):
    assert cli("score", folder, "-o", "out.CSV").exit_code == 0
    first = Path("out.CSV").read_text()
    assert len(csv_rows(first)) == 4
    refused = cli("score", folder / "b.flac", "-o", "out.CSV")
    assert (refused.exit_code, Path("out.CSV").read_text()) == (1, first)
    assert "--overwrite" in refused.stderr
    cli("score", folder / "b.flac", "-o", "out.CSV", "--overwrite")
    assert len(csv_rows(Path("out.CSV").read_text())) == 1


def test_a_bad_model_stops_the_run_before_any_output(cli, folder):
    run = cli("score", folder, "--model", folder / "notes.txt", "-o", "out.csv")
    assert "not a voxgauge model" in run.stderr
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    "name", ["=1+1.wav", "+4420.wav", "-1.wav", "@x.wav", "\t=1.wav", "\r=1.wav"]
)
def test_a_name_like_a_formula_stays_text_and_stays_a_path(cli, folder, name):
    shutil.copy(folder / "silent.wav", name)
    (row,) = csv_rows(cli("score", "--format=csv", "--", name).stdout)
    assert row["file"] == f"./{name}"


def test_odd_names_are_written_safely(cli, folder):
    name = os.fsdecode(b"caf\xe9\x1b[2J.wav")
    shutil.copy(folder / "silent.wav", name)
    assert "\x1b" not in cli("score", name).stdout
    assert json.loads(cli("score", name, "--format=jsonl").stdout)["file"] == name
    cli("score", name, "-o", "out.csv")
    assert csv_rows(Path("out.csv").read_text())[0]["status"] == "no_speech"
