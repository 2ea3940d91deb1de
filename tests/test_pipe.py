import io
import json
import os
import signal
import subprocess
import threading
import tracemalloc

import numpy as np
import pytest
import soundfile
from bulk import COMMAND, csv_rows, faulty_call

import voxgauge
from voxgauge.cli.live import score_pipe
from voxgauge.scoring import Options
from voxgauge.tables.formats import FORMATS


@pytest.fixture(scope="module")
def call(speech, with_noise):
    """Two parties, for almost 24 s."""
    long = np.tile(speech, 3)
    return (np.c_[long, with_noise(long, 15)] * 32767).astype("<i2")


def wav(samples, subtype="PCM_16"):
    soundfile.write(file := io.BytesIO(), samples, 16000, subtype, format="WAV")
    return file.getvalue()


def piped(data, *arguments):
    return subprocess.run([*COMMAND, "-", *arguments], input=data, capture_output=True)


@pytest.mark.parametrize("is_raw", [False, True])
def test_a_pipe_gives_the_windows_and_the_score_of_the_file(call, is_raw):
    raw = ["--raw=s16le", "--rate=16000", "--channels=2"] if is_raw else []
    run = piped(call.tobytes() if is_raw else wav(call), "--format=csv", *raw)
    channels = voxgauge.score(call, 16000).channels
    expected = [
        ("window", c.channel, c.windows[n].start_s, round(c.windows[n].mos, 3))
        for n in range(3)
        for c in channels
    ] + [("whole", c.channel, 0, round(c.mos, 3)) for c in channels]
    assert [
        (row["span"], int(row["channel"]), float(row["start_s"]), float(row["mos"]))
        for row in csv_rows(run.stdout.decode())
        if row["status"]
    ] == expected


def test_a_pipe_gives_intervals_causes_and_each_event_when_it_has_ended(speech, with_noise):
    call = faulty_call(speech, with_noise)
    rows = [*map(json.loads, piped(wav(call, "FLOAT"), "--format=jsonl").stdout.splitlines())]
    result = voxgauge.score(call, 16000)
    assert [(r["mos_low"], r["cause"]) for r in rows if r["span"] == "window"] == [
        (w.interval and round(w.interval[0], 3), w.cause) for w in result.windows
    ]
    events = [(r["event"], r["start_s"], r["end_s"]) for r in rows if r["span"] == "event"]
    assert sorted(events) == sorted((e.kind, e.start_s, e.end_s) for e in result.events)
    assert (events[0][0], rows[-1]["span"], rows[-1]["events_tone"]) == ("tone", "whole", 1)


def test_a_reader_that_has_left_is_not_blamed_on_the_audio(call):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "-"], input=wav(call), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (1, b"")


@pytest.mark.parametrize("subtype", ["PCM_16", "GSM610"])
def test_a_window_is_printed_while_the_pipe_is_open_and_ctrl_c_ends_the_call(call, subtype):
    data = wav(call[:, 0], subtype)
    command = [*COMMAND, "-", "--format=jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        process.stdin.write(data[: len(data) * 16_000 * 25 // (2 * len(call))])  # 12.5 s.
        process.stdin.flush()
        first = json.loads(process.stdout.readline())
        process.send_signal(signal.SIGINT)
        last = json.loads(process.stdout.readlines()[-1])
        watchdog.cancel()
    assert (first["span"], first["end_s"], first["status"]) == ("window", 8, "ok")
    assert (last["span"], last["status"]) == ("whole", "ok")
    assert process.returncode == 130
    assert 12 <= last["end_s"] <= 12.5


def test_raw_audio_with_no_stated_form_gets_a_message(call):
    run = piped(call.tobytes())
    assert (run.returncode, run.stdout, b"--raw" in run.stderr) == (1, b"", True)


def test_memory_does_not_grow_with_the_stream(monkeypatch):
    held = []

    class Silence:
        """Five hours of idle A-law, a minute at a time."""

        def read(self, _):
            held.append(tracemalloc.get_traced_memory()[0])
            return b"\xd5" * 480_000 * (len(held) <= 300)

    monkeypatch.setattr("sys.stdin", type("", (), {"buffer": Silence(), "isatty": bool})())
    tracemalloc.start()
    try:
        score_pipe(Options.of(method="anique", raw="alaw"), FORMATS["csv"], len)
    finally:
        tracemalloc.stop()
    assert held[299] - held[49] < 50_000  # Keeping the windows would take 300 kB.
