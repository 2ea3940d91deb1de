"""However a run is stopped, --resume ends with the bytes that an unbroken run writes."""

import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
import soundfile
from bulk import COMMAND, csv_rows, make_archive, paused_mid_run, wait_until

import voxgauge
from voxgauge.batch import job
from voxgauge.models.file import encode_model

ODD_NAMES = ["=1+1.wav", os.fsdecode(b"caf\xe9.wav"), 'two\r\n"lines";.wav']


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(cli):
    """Scores `calls`, and returns the table's bytes."""

    def run(output, *arguments, paths=("calls",)):
        cli("score", *paths, "--jobs=1", "-o", output, *arguments)
        return Path(output).read_bytes()

    return run


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that are read from here on."""
    names, score_source = [], job.score_source

    def spy(path, options):
        names.append(os.path.basename(path))
        return score_source(path, options)

    monkeypatch.setattr(job, "score_source", spy)
    return names


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_a_table_torn_anywhere_is_completed(run, speech, suffix):
    make_archive(speech, 2)
    for name in ODD_NAMES:
        os.link("calls/0000.wav", name)
    paths = "calls", *ODD_NAMES
    whole = run("whole" + suffix, paths=paths)
    ends = [place for place, byte in enumerate(whole) if byte == ord("\n")]
    for size in {0, 1, *(end + step for end in ends for step in (-30, 0, 1, 2))}:
        Path("torn" + suffix).write_bytes(whole[:size])
        assert run("torn" + suffix, "--resume", paths=paths) == whole


@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_only_what_failed_is_read_again_whatever_the_names(run, speech, opened, suffix):
    make_archive(speech, 3)
    for name in ODD_NAMES:
        os.link("calls/0000.wav", name)
    whole = run("out" + suffix, "--resume", paths=["calls", *ODD_NAMES])
    opened.clear()
    assert run("out" + suffix, "--resume", paths=["./calls", *ODD_NAMES]) == whole
    assert opened == ["0001x.wav"]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_no_worker_and_is_completed(cli, run, speech, number, status):
    make_archive(speech, 400)
    with paused_mid_run("out.csv", "calls", "--jobs=2") as process:
        workers = psutil.Process(process.pid).children()
        os.killpg(process.pid, number)
    assert (process.returncode, len(workers), "Traceback" in process.said) == (status, 2, False)
    assert ("--resume" in process.said) == (number == signal.SIGINT)
    whole = run("whole.csv")
    assert os.path.getsize("out.csv") < len(whole)
    assert run("out.csv", "--resume", "--jobs=2") == whole


def test_a_full_disk_loses_nothing_even_while_resuming(run, speech):
    make_archive(speech, 30)

    def with_room_for(size, *arguments):
        return subprocess.run(
            [*COMMAND, "calls", "--jobs=1", "-o", "out.csv", *arguments],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
            capture_output=True,
            text=True,
        )

    whole, first = run("whole.csv"), with_room_for(3000)
    assert (first.returncode, Path("out.csv").read_bytes()) == (1, whole[:3000])
    assert first.stderr.startswith("Error: out.csv: File too large; to go on")
    assert with_room_for(1000, "--resume").returncode == 1
    assert Path("out.csv").read_bytes() == whole[:3000]
    assert with_room_for(4000, "--resume").returncode == 1
    assert run("out.csv", "--resume") == whole
    assert sorted(os.listdir()) == ["calls", "out.csv", "whole.csv"]


def test_changed_mended_and_new_files_are_scored_in_their_places(run, speech, opened):
    make_archive(speech, 3)
    run("out.csv")
    os.chmod("out.csv", 0o600)
    old = os.stat("calls/0000.wav")

    def change_but_for_size_and_date():
        soundfile.write("calls/0000.wav", speech[40000:64000], 16000)
        os.utime("calls/0000.wav", ns=(old.st_atime_ns, old.st_mtime_ns))
        return os.stat("calls/0000.wav").st_ctime_ns != old.st_ctime_ns

    wait_until(change_but_for_size_and_date)
    shutil.copy("calls/0001.wav", "calls/0001x.wav")
    shutil.copy("calls/0001.wav", "calls/0000new.wav")
    opened.clear()
    resumed = run("out.csv", "--resume")
    assert opened == ["0000.wav", "0000new.wav", "0001x.wav"]
    assert resumed == run("whole.csv")
    assert os.stat("out.csv").st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "change",
    ["--method=anique", "--scale=narrowband", "--raw=alaw", "--srmr", "--model=same-id.vgm"],
)
def test_rows_of_other_settings_are_neither_served_nor_lost(cli, run, speech, change):
    make_archive(speech, 1)
    shipped = voxgauge.Stream(8000).model
    other = encode_model(shipped.method, shipped.entries() | {"note": ""}, shipped.id)
    Path("same-id.vgm").write_bytes(other)
    before = run("out.csv")
    refused = cli("score", "calls", "-o", "out.csv", "--resume", change)
    assert "made with another model, other options" in refused.stderr
    assert Path("out.csv").read_bytes() == before


def test_rows_of_files_outside_the_input_are_kept(cli, run, speech):
    make_archive(speech, 3)
    first = run("out.csv", paths=["calls/0001.wav"])
    second = cli("score", "calls/0000.wav", "-o", "out.csv", "--resume")
    assert Path("out.csv").read_bytes().startswith(first)
    assert [row["channel"] for row in csv_rows(Path("out.csv").read_text())] == ["0", "1", "0"]
    assert "also kept 1 file" in second.stderr


def test_a_disk_that_is_not_mounted_costs_no_rows(run, speech):
    make_archive(speech, 2)
    paths = "calls/0000.wav", "calls/0001.wav"
    before = run("out.csv", paths=paths)
    os.rename("calls", "away")
    assert run("out.csv", "--resume", paths=paths) == before


@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        ("out.csv", lambda _: b"my notes", "does not begin as"),
        ("out.csv", lambda table: table.replace(b",", b";"), "saved by another program"),
        ("out.csv", lambda table: table.replace(b",ok,", b",ok,,"), "line 2 is not a row"),
        ("out.csv", lambda table: table.replace(b",ok,", b",fine,"), "line 2 is not a row"),
        ("out.jsonl", lambda _: b'{"file": "mine"}\n', "line 1 is not a row"),
        ("out.jsonl", lambda _: b'{"mine": 1}', "does not begin as"),
    ],
)
def test_what_voxgauge_did_not_write_is_left_alone(cli, run, speech, name, spoil, words):
    make_archive(speech, 1)
    Path(name).write_bytes(spoilt := spoil(run(name)))
    assert words in cli("score", "calls", "-o", name, "--resume").stderr
    assert Path(name).read_bytes() == spoilt


@pytest.mark.parametrize("flag", ["--resume", "--overwrite"])
def test_two_runs_cannot_write_one_table(cli, speech, flag):
    make_archive(speech, 400)
    with paused_mid_run("out.csv", "calls", "--jobs=1") as first:
        second = cli("score", "calls", "-o", "out.csv", flag)
        first.kill()
    assert "another run is writing out.csv" in second.stderr
    assert os.path.getsize("out.csv") > 2000


def test_a_listed_file_that_is_away_keeps_its_score(cli, run, speech):
    make_archive(speech, 3)
    Path("list").write_text("calls/0000.wav\ncalls/0001.wav\ncalls/0002.wav\n")
    before = run("out.csv", paths=["--list=list"])
    os.remove("calls/0001.wav")
    again = cli("score", "--list=list", "-o", "out.csv", "--resume")
    assert (again.exit_code, Path("out.csv").read_bytes()) == (0, before)
    assert "3 files done before, 1 of them now away" in again.stderr


def test_equal_relative_names_in_other_folders_are_other_files(run, speech, opened, monkeypatch):
    for day, start in ("monday", 8000), ("tuesday", 40000):
        os.mkdir(day)
        soundfile.write(f"{day}/a.wav", speech[start : start + 24000], 16000)
    for day in "monday", "tuesday", "monday":
        with monkeypatch.context() as patch:
            patch.chdir(day)
            table = run("../out.csv", "--resume", paths=["a.wav"])
    assert len({row["mos"] for row in csv_rows(table.decode())}) == len(opened) == 2
    run("out.csv", "--resume", paths=["monday", "tuesday"])
    assert len(opened) == 2


def test_an_archive_may_move_with_its_table(run, speech, opened, monkeypatch, tmp_path):
    os.mkdir("here")
    monkeypatch.chdir("here")
    make_archive(speech, 2)
    before = run("out.csv", paths=["calls/000?.wav"])
    os.rename(tmp_path / "here", tmp_path / "there")
    assert (run("out.csv", "--resume", paths=["calls/000?.wav"]), len(opened)) == (before, 2)


@pytest.mark.parametrize("path", ["calls", "calls/**/*.wav", f"--list={os.devnull}"])
def test_an_emptied_spool_folder_is_no_error(cli, run, speech, path):
    make_archive(speech, 2)
    os.remove("calls/0001x.wav")
    before = run("out.csv")
    for file in Path("calls").iterdir():
        file.unlink()
    assert cli("score", path, "-o", "out.csv", "--resume").exit_code == 0
    assert Path("out.csv").read_bytes() == before
    assert cli("score", "misspelt/*.wav", "-o", "out.csv", "--resume").exit_code == 1


@pytest.mark.parametrize("name", ["table.csv", "table.jsonl"])
@pytest.mark.parametrize("more", [[], ["--detail"]], ids=["plain", "detail"])
def test_a_table_of_the_first_release_loses_no_row(cli, speech, name, more):
    stored = Path(__file__).with_name("stored") / name
    shutil.copy(stored, name)
    soundfile.write("call.wav", speech, 16000)  # The table has rows of this name.
    run = cli("score", "call.wav", "-o", name, "--resume", *more)
    assert (run.exit_code, "an earlier release wrote it" in run.stderr) == (1, True)
    assert ("--overwrite" in run.stderr, Path(name).read_bytes()) == (False, stored.read_bytes())
