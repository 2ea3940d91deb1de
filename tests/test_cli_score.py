import glob
import json
import os
import pty
import re
import shutil
import subprocess
import termios
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import soundfile
from bulk import COMMAND, csv_rows, faulty_call

import voxgauge
from voxgauge.batch import job
from voxgauge.batch.patterns import matches
from voxgauge.model import SHIPPED
from voxgauge.scoring import score_source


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


def files_in(run):
    return [row["file"] for row in csv_rows(run.stdout) if row["channel"] != "1"]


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
    assert (clean["scale"], clean["model"]) == ("narrowband", SHIPPED["neural"])


def test_the_table_shows_the_score_its_main_cause_and_its_scale(cli, folder):
    row = cli("score", folder).stdout.splitlines()[3].split()
    assert row[0] == f"{voxgauge.score(folder / 'march/A.WAV').mos:.2f}"
    assert row[-5:] == ["noise", "wideband", "ok", "1", "calls/march/A.WAV"]


@pytest.fixture
def faulty(folder, speech, with_noise):
    """The result of `faulty.wav`'s first party. The other is never heard."""
    call = faulty_call(speech, with_noise)
    soundfile.write("faulty.wav", np.c_[call, 0 * call], 16000)
    return voxgauge.score("faulty.wav", srmr=True)


def test_one_file_is_described_in_words_for_each_party(cli, faulty):
    heading, first, second = cli("score", "faulty.wav").stdout.split("\n\n")
    low, high = faulty.interval
    assert first.startswith(
        f"Channel 0: MOS {faulty.mos:.2f} (90% interval {low:.1f} to {high:.1f})"
    )
    assert "main cause      background noise" in first
    assert f"worst stretch   0:{faulty.worst.start_s:.0f} to 0:{faulty.worst.end_s:.0f}" in first
    assert re.search(r"mute .* 0:09.0 \((29|30|31)\d ms\)", first)
    assert second.startswith("Channel 1: no score: silence or an idle line")
    assert "one-way audio: channel 1 is never heard" in heading


def test_a_row_holds_the_measures_causes_events_and_worst_stretch(cli, faulty):
    run = cli("score", "faulty.wav", "--srmr", "--format=jsonl")
    row, silent = map(json.loads, run.stdout.splitlines())
    for name, value in asdict(faulty.measures).items():
        assert row[name] == (value and pytest.approx(value, rel=0.001, abs=0.051))
    shares = {name[6:]: share for name, share in row.items() if name.startswith("cause_") and share}
    assert shares == {cause.name: round(cause.share, 2) for cause in faulty.causes}
    counts = {kind: count for kind in faulty.event_totals if (count := row[f"events_{kind}"])}
    assert row["events_tone_s"] == pytest.approx(2, abs=0.2)
    assert counts == Counter(event.kind for event in faulty.events)
    assert row["cause"] == "noise"
    assert (row["worst_start_s"], row["worst_end_s"]) == pytest.approx((16, 24), abs=1)
    assert {silent[name] for name in ("cause", "cause_noise", "snr_db", "worst_mos")} == {None}


def test_srmr_is_measured_only_on_request(cli, folder):
    (row,) = csv_rows(cli("score", folder / "b.flac", "--format=csv").stdout)
    (asked,) = voxgauge.score_many(folder / "b.flac", srmr=True).rows()
    assert (row["srmr"], asked["srmr"] > 1) == ("", True)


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
    assert json.loads(cli("score", name, "--format=jsonl").stdout)["file"] == "caf\\xe9\x1b[2J.wav"
    cli("score", name, "-o", "out.csv")
    assert csv_rows(Path("out.csv").read_text())[0]["status"] == "no_speech"


def test_a_separator_in_a_name_cannot_start_a_formula(cli, folder):
    shutil.copy(folder / "silent.wav", "a;=1+1.wav")
    assert '\n"a;=1+1.wav",' in cli("score", "a;=1+1.wav", "--format=csv").stdout


def test_patterns_are_expanded_and_a_file_is_scored_once(cli, folder):
    shutil.copy(folder / "silent.wav", "[1].wav")
    paths = "calls/**/*.WAV", "[1].wav", "./calls/b.flac", folder, "*.none"
    run = cli("score", *paths, "--format=csv")
    expected = "calls/march/A.WAV [1].wav ./calls/b.flac calls/silent.wav *.none".split()
    assert files_in(run) == expected
    assert "matches it as a pattern" in csv_rows(run.stdout)[-1]["message"]


def test_a_folder_reports_what_it_cannot_open_and_skips_what_would_hang(cli, folder, monkeypatch):
    os.mkfifo(folder / "fifo.wav")
    (folder / "link.wav").symlink_to("gone.wav")
    listdir = os.listdir

    def guarded(path):
        if path.endswith("march"):
            raise PermissionError(13, "Permission denied", path)
        return listdir(path)

    monkeypatch.setattr(os, "listdir", guarded)
    rows = csv_rows(cli("score", folder, "--format=csv", "--jobs=1").stdout)
    assert [(row["file"], row["message"]) for row in rows[1:]] == [
        ("calls/link.wav", "No such file or directory"),
        ("calls/march", "Permission denied"),
        ("calls/silent.wav", "silence or an idle line"),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "calls/silent.wav\ncalls/march\n"),
        ("list", '\ufeff# March\r\n\r\n "calls\\silent.wav" \r\ncalls/march/*.WAV'),
        ("list.CSV", "Calls\n\nAgent;File name\nAl;calls/silent.wav\n;\nBo;calls/march/A.WAV\n"),
    ],
)
def test_a_list_is_read_as_people_save_it(cli, folder, name, text):
    (folder / "march/up").unlink()
    Path(name).write_text(text, encoding="utf-8", newline="")
    run = cli("score", "--list", name, "--format=csv")
    assert (files_in(run), run.exit_code) == (["calls/silent.wav", "calls/march/A.WAV"], 0)


def test_a_list_finds_a_name_whose_accent_is_composed_otherwise(cli, folder):
    shutil.copy(folder / "silent.wav", "caf\u00e9.wav")
    Path("list").write_text("cafe\u0301.wav", encoding="utf-8")
    assert files_in(cli("score", "--list=list", "--format=csv")) == ["caf\u00e9.wav"]


def test_a_list_may_come_from_find(folder):
    shutil.copy(folder / "silent.wav", os.fsdecode(b"caf\xe9.wav"))
    run = subprocess.run([*COMMAND, "--list", "-"], input=b"./caf\xe9.wav\n", capture_output=True)
    assert (run.returncode, run.stdout.startswith(b"./caf\\xe9.wav: 2.0 s")) == (0, True)


def test_raw_files_are_read_as_stated(cli, folder, speech):
    (speech * 32768).astype("<i2").repeat(2).tofile("a.pcm")
    run = cli("score", "a.pcm", "--raw=s16le", "--rate=16000", "--channels=2", "--format=csv")
    expected = str(round(voxgauge.score(speech, 16000).mos, 3))
    assert [row["mos"] for row in csv_rows(run.stdout)] == [expected] * 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "give a PATH"),
        (["calls", "--rate=8000"], "needs --raw"),
        (["calls", "--resume"], "needs --output"),
        (["calls", "--resume", "-o", "out.txt"], "csv or jsonl"),
        (["calls", "--resume", "--overwrite", "-o", "out.csv"], "choose one"),
        (["calls/b.flac", "-o", "calls/b.flac", "--overwrite"], "is an input"),
        (["--list", "calls/silent.wav"], "line 1 is not a path"),
        (["--list", os.devnull], "no files to score"),
        (["-", "calls"], "no other PATH"),
    ],
)
def test_a_command_that_makes_no_sense_is_refused(cli, folder, arguments, words):
    run = cli("score", *arguments)
    assert (run.exit_code > 0, words in run.stderr, run.stdout) == (True, True, "")


def test_the_summary_counts_what_has_no_score_apart(cli, folder):
    run = cli("score", folder / "b.flac", folder / "silent.wav", "gone.wav")
    mos = voxgauge.score(folder / "b.flac").mos
    assert run.stderr.startswith(f"3 files, 3 rows: 1 ok, 1 no_speech, 1 error; mean MOS {mos:.2f}")


def test_a_terminal_gets_a_progress_bar(folder):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run([*COMMAND, folder, "-o", "out.csv", "--jobs=1"], stderr=terminal, check=True)
    assert b"0/3" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


def test_patterns_hang_neither_on_loops_of_links_nor_on_a_fifo(cli, folder):
    for name in "again", "and_again":
        (folder / name).symlink_to(".")
    os.mkfifo(folder / "fifo.flac")
    run = cli("score", "calls/**/*.flac", "calls/*.flac", "--format=csv")
    assert files_in(run) == ["calls/b.flac"]
    assert "passed over 1 other file (.flac)" in run.stderr


@pytest.mark.parametrize("pattern", ["**", "**/*.wav", "c*/**/", "*/**/m*/**/A.*", "{}/**/b.*"])
def test_a_pattern_finds_the_files_that_glob_does(folder, pattern):
    (folder / "march/up").unlink()
    pattern = pattern.format(Path.cwd())
    expected = glob.glob(pattern + "*" * pattern.endswith("/"), recursive=True)
    assert matches(pattern) == sorted(filter(os.path.isfile, expected))


def test_the_summary_counts_the_files_that_a_folder_passes_over(cli, folder):
    for name in "more.TXT", "README", "given.dat":
        (folder / name).touch()
    run = cli("score", folder, folder, folder / "given.dat", "--jobs=1")
    assert "passed over 3 other files (.txt, no extension)" in run.stderr


def test_any_exception_from_one_file_gives_an_error_row(cli, folder, monkeypatch):
    def failing(path, options):
        if path.endswith("b.flac"):
            raise OverflowError("too many bits")
        yield from score_source(path, options)

    monkeypatch.setattr(job, "score_source", failing)
    rows = csv_rows(cli("score", folder, "--format=csv", "--jobs=1").stdout)
    assert [row["status"] for row in rows] == ["error", "ok", "ok", "no_speech"]
    assert rows[0]["message"] == "unexpected OverflowError: too many bits"
