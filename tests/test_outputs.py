"""A command never harms what it reads, nor an earlier output that it fails to replace."""

import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from bulk import COMMAND, csv_rows, make_archive

import voxgauge
from voxgauge.cli import COMMANDS, main
from voxgauge.tables.writing import save


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch, speech):
    monkeypatch.chdir(tmp_path)
    make_archive(speech, 3)
    os.remove("calls/0001x.wav")


def with_room_for(size, *command, **more):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, **more)


@pytest.mark.parametrize(
    "arguments",
    [
        "score calls -o calls/0000.wav",
        "score calls/*.wav -o ./calls/0000.wav",
        "score --list list.txt -o calls/0000.wav",
        "score --list list.txt -o list.txt",
        "score calls -o hard.csv",
        "score calls -o soft.csv",
        "score calls --model my.vgm -o my.vgm",
        "features calls -o hard.csv",
    ],
)
def test_no_input_is_overwritten_however_it_is_found(cli, arguments):
    Path("list.txt").write_text("calls/0000.wav\n")
    Path("my.vgm").write_bytes(voxgauge.Model.shipped("p563")._data)
    os.link("calls/0000.wav", "hard.csv")
    os.symlink("calls/0000.wav", "soft.csv")
    output = Path(arguments.split()[-1])
    before = output.read_bytes()
    run = cli(*arguments.split(), "--overwrite")
    assert (run.exit_code, "is an input" in run.stderr, output.read_bytes()) == (1, True, before)


@pytest.mark.parametrize("reading", ["-", "--list=-"])
def test_the_file_on_standard_input_is_not_overwritten(reading):
    with open("calls/0000.wav", "rb") as file:
        command = [*COMMAND, reading, "-o", file.name, "--overwrite"]
        run = subprocess.run(command, stdin=file, capture_output=True, text=True)
        assert ("(standard input)" in run.stderr, file.read(4)) == (True, b"RIFF")


def test_a_pattern_may_match_the_table_of_an_earlier_run(cli):
    for _ in range(2):
        assert cli("score", "calls/*", "-o", "calls/out.csv", "--resume", "--jobs=1").exit_code == 0
    assert len(csv_rows(Path("calls/out.csv").read_text())) == 4


@pytest.mark.parametrize(
    "arguments",
    ["score calls -o old.txt", "features calls -o old.csv", "features calls -o old.npz"],
)
def test_a_full_disk_leaves_the_earlier_output_whole(arguments):
    output = Path(arguments.split()[-1])
    output.write_text("earlier")
    run = with_room_for(200, *COMMAND[:-1], *arguments.split(), "--overwrite", "--jobs=1")
    assert (run.returncode, output.name in run.stderr, output.read_text()) == (1, True, "earlier")
    assert sorted(os.listdir()) == ["calls", output.name]


def test_a_full_disk_costs_a_pipe_neither_its_rows_nor_the_earlier_ones():
    Path("old.csv").write_text("earlier")
    command = *COMMAND, "-", "-o", "old.csv", "--overwrite"
    with open("calls/0000.wav", "rb") as file:
        run = with_room_for(200, *command, stdin=file)
        assert Path("old.csv").read_text() == "earlier"
        Path(run.stderr.split("new rows are in ")[1].strip()).rename("new.csv")
        file.seek(0)
        subprocess.run(command, stdin=file, check=True)
    assert Path("old.csv").read_bytes()[:200] == Path("new.csv").read_bytes()
    assert sorted(os.listdir()) == ["calls", "new.csv", "old.csv"]


def test_a_replaced_file_keeps_its_permissions_and_the_links_to_it():
    target, link = Path("é" * 125), Path("link")
    target.touch(0o600)
    link.symlink_to(target)
    save(link, b"new")
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)
    assert link.is_symlink()


def test_closed_standard_streams_do_not_stop_an_output_file():
    def run(closing, *arguments):
        shell = ["sh", "-c", f'"$@" {closing}', "sh", *COMMAND, "calls", "--jobs=2", *arguments]
        return subprocess.run(shell, stderr=subprocess.PIPE, text=True)

    assert run("<&- >&- 2>&-", "-o", "out.csv").returncode == 0
    assert len(csv_rows(Path("out.csv").read_text())) == 4
    assert "standard output is closed" in run(">&-").stderr


def test_a_shells_pipe_may_stand_among_files_with_two_jobs():
    shutil.copy("calls/0000.wav", "b.wav")
    script = '"$@" calls/0000.wav <(cat b.wav) b.wav --jobs=2 --format=csv'
    rows = csv_rows(subprocess.check_output(["bash", "-c", script, "bash", *COMMAND], text=True))
    assert [(row["status"], row["mos"]) for row in rows] == [("ok", rows[0]["mos"])] * 3


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_exits_with_130_after_ctrl_c(cli, monkeypatch, name):
    def interrupt(**_):
        raise KeyboardInterrupt

    command = main.get_command(None, name)
    monkeypatch.setattr(command, "params", [])
    monkeypatch.setattr(command, "callback", interrupt)
    assert cli(name).exit_code == 130


@pytest.mark.parametrize("model_id", ["neural-2", "P563-1", "gan-12"])
def test_a_model_cannot_take_the_id_of_a_shipped_one(cli, model_id):
    run = cli("calibrate", "ratings.csv", "-o", "my.vgm", "--id", model_id)
    assert (run.exit_code, "kept for the shipped models" in run.stderr) == (2, True)
