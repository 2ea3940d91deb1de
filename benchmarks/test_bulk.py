"""The command on large batches, by the clock. It needs two idle cores."""

import os
import struct
import subprocess
import time

import pytest
import soundfile
from meter import MOST_MB, cost

import voxgauge

CLIPS, CLIP_S, LINKS_PER_FOLDER = 10_000, 8, 1000


def command(path, output, *options, stdin=None):
    return cost("score", path, "-o", output, *options, stdin=stdin)


def make_archive(folder, clip, rate, count):
    for number in range(count):
        subfolder, place = divmod(number, LINKS_PER_FOLDER)
        path = folder / f"{subfolder:03}" / f"call-{number:08}.wav"
        if place == 0:
            path.parent.mkdir(parents=True)
            soundfile.write(original := path, clip, rate)
        else:
            os.link(original, path)
    return folder


def test_speed_on_one_core_and_on_two(make_clip, tmp_path, note):
    clip = make_clip(CLIP_S)
    archive = make_archive(tmp_path / "calls", clip, 16000, CLIPS)

    def in_memory_s(rounds=1000):
        start = time.process_time()
        for _ in range(rounds):
            voxgauge.score(clip, 16000)
        return (time.process_time() - start) * CLIPS / rounds

    before = in_memory_s()
    one = command(archive, tmp_path / "one.csv", "--jobs=1")
    in_memory = (before + in_memory_s()) / 2
    two = command(archive, tmp_path / "two.csv", "--jobs=2")
    note(f"in memory {in_memory:.1f} s of CPU")
    note(f"one core {one}: {in_memory / one.wall_s:.0%} of that speed")
    note(f"two cores {two}: {one.wall_s / two.wall_s:.2f} times as fast as one")
    assert (tmp_path / "one.csv").read_bytes() == (tmp_path / "two.csv").read_bytes()
    assert in_memory / one.wall_s >= 0.8
    assert one.wall_s / two.wall_s >= 1.8


def test_many_files(make_clip, tmp_path, note):
    """The clips are short, so that the work around scoring counts for more."""
    clip = make_clip(1, 8000)
    few, many = (
        command(make_archive(tmp_path / str(n), clip, 8000, n), tmp_path / f"{n}.csv", "--jobs=2")
        for n in (10_000, 100_000)
    )
    resumed = command(tmp_path / "100000", tmp_path / "100000.csv", "--resume")
    note(f"10,000: {few}")
    note(f"100,000: {many}")
    note(f"resuming the 100,000 when all are done: {resumed}")
    assert max(many.peak_mb, resumed.peak_mb) < MOST_MB
    assert many.cpu_s < 12 * few.cpu_s


@pytest.mark.parametrize("source", ["file", "pipe"])
def test_long_audio(make_clip, tmp_path, note, source):
    soundfile.write(tmp_path / "minute", make_clip(60, 8000), 8000, "ALAW", format="RAW")
    minute, path, costs = (tmp_path / "minute").read_bytes(), tmp_path / "long.wav", []
    for hours in 1, 10:
        size = len(minute) * 60 * hours
        with path.open("wb") as file:
            file.write(struct.pack("<4sI4s4sI", b"RIFF", 36 + size, b"WAVE", b"fmt ", 16))
            file.write(struct.pack("<HHIIHH4sI", 6, 1, 8000, 8000, 1, 8, b"data", size))
            file.writelines([minute] * 60 * hours)
        output = tmp_path / f"{hours}.csv"
        if source == "pipe":
            with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
                costs.append(command("-", output, stdin=cat.stdout))
        else:
            costs.append(command(path, output))
        note(f"{hours} h: {costs[-1]}")
        assert f",{hours * 3600}.0," in output.read_text().splitlines()[-1]
    path.unlink()
    short, long = costs
    assert long.peak_mb < min(MOST_MB, short.peak_mb + 5)
    assert long.cpu_s < 12 * short.cpu_s
