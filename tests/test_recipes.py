"""Runs the code of docs/recipes.md as it stands there."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import soundfile
from pages import Page
from score_tables import save

import voxgauge

RECIPES = (Path(__file__).parent.parent / "docs" / "recipes.md").read_text(encoding="utf-8")


def code(title):
    return re.search(rf"## {title}\n.*?```\w+\n(.*?)```", RECIPES, re.DOTALL)[1]


@pytest.fixture
def record(tmp_path, monkeypatch, speech, with_noise):
    monkeypatch.chdir(tmp_path)

    def write(name, number, snr_db):
        Path(name).parent.mkdir(exist_ok=True)
        soundfile.write(name, with_noise(speech[8000 * number :][: 56000 + number], snr_db), 16000)

    return write


@pytest.fixture
def shell(cli):
    return lambda title: [cli(*shlex.split(line)[1:]) for line in code(title).splitlines()]


def test_find_the_bad_trunk(record, shell):
    records = []
    for n, trunk in enumerate(["north", "south", "west"] * 4):
        record(f"calls/{n}.wav", n // 3, 10 if trunk == "south" else 45)
        start = f"2027-03-0{1 + n // 3} 10:{n:02}:00"
        records.append({"recordingfile": f"{n}.wav", "trunk": trunk, "start": start})
    save(records, "cdr.csv")
    scoring, reporting = shell("Find the bad trunk")
    assert (scoring.exit_code, reporting.exit_code) == (0, 0)
    assert re.match(r"south +4 .* below the rest +noise", reporting.stdout.splitlines()[1])
    page = Page("scores.html")
    assert "<polyline" in page.source
    assert [bool(Page(link).sounds()) for link in page.links()] == [True] * 3


@pytest.mark.parametrize(("snr_db", "exit_code"), [(45, 0), (20, 3)])
def test_gate_a_firmware_build(record, shell, snr_db, exit_code):
    for n in range(5):
        record(f"released/{n}.wav", n, 45)
        record(f"candidate/{n}.wav", n, snr_db)
    assert [run.exit_code for run in shell("Gate a firmware build")] == [0, 0, exit_code]
    assert Path("change.png").read_bytes().startswith(b"\x89PNG")


def test_filter_a_training_set(record):
    record("dataset/clean.wav", 0, 70)
    record("dataset/noisy.wav", 0, 10)
    soundfile.write("dataset/silent.wav", np.zeros(16000), 16000)
    Path("dataset/broken.wav").write_text("not audio")
    exec(code("Filter a training set"), {})
    assert Path("keep.txt").read_text().split() == ["dataset/clean.wav"]


def test_score_a_dataloaders_batch(record):
    for n in range(3):
        record(f"dataset/{n}.wav", 4 * n, 15 + 10 * n)
    exec(code("Score a DataLoader's batch"), names := {})
    assert names["scores"] == [voxgauge.score(file).mos for file in names["files"]]
