"""What the tests of batches share."""

import csv
import io
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

COMMAND = [sys.executable, "-m", "voxgauge", "score"]


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def faulty_call(speech, with_noise):
    """32 s at 16 kHz: a tone at 1 s, speech from 8 s, a mute at 9 s, and noise from 16 to 24 s."""
    sentences = with_noise(np.resize(speech, 128000), 45)
    call = np.concatenate([0 * sentences, sentences, with_noise(sentences, 5), sentences])
    call[16000:48000] = 0.1 * np.sin(2 * np.pi * 425 / 16000 * np.arange(32000))
    call[144000:148800] = 0
    return call


def make_archive(speech, count):
    """`calls/` in the working folder: short clips of three kinds in turn, and one bad file."""
    Path("calls").mkdir()
    part = speech[8000:32000]
    kinds = part, np.c_[part, part[::-1]], 0 * part
    for number in range(count):
        name = f"calls/{number:04}.wav"
        if number < len(kinds):
            soundfile.write(name, kinds[number], 16000)
        else:
            os.link(f"calls/{number % len(kinds):04}.wav", name)
    Path("calls/0001x.wav").write_text("not audio")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@contextmanager
def paused_mid_run(output, *arguments):
    """The command, in a process of its own, held after a few rows. Then it runs to its end."""
    command = [*COMMAND, *arguments, "-o", output]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        try:
            wait_until(lambda: os.path.exists(output) and os.path.getsize(output) > 2000)
            run.send_signal(signal.SIGSTOP)
            yield run
            run.send_signal(signal.SIGCONT)
            run.said = run.communicate(timeout=60)[1]  # It ends when the workers have, too.
        finally:
            run.kill()
