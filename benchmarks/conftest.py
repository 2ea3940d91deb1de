"""Times everything on one thread, in CPU time, beside the yardstick in the same run.

The yardstick is the fastest open model at its best: one pass of DNSMOS P.808 over a 10 s clip.
"""

import statistics
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from threadpoolctl import threadpool_limits

import voxgauge
from voxgauge.training.labels.labellers.dnsmos import as_published as dnsmos

YARDSTICK_S = 10
lines = []


@pytest.fixture(scope="session")
def make_clip():
    path = Path(__file__).parent.parent / "examples" / "synthetic_clean.flac"
    speech, speech_rate = soundfile.read(path, dtype="float32")

    def make(seconds, rate=16000, dtype="float32"):
        clip = np.resize(soxr.resample(speech[8000:], speech_rate, rate), int(seconds * rate))
        clip += 0.003 * np.random.default_rng(0).standard_normal(len(clip), np.float32)
        return (clip * 32768).astype(dtype) if dtype == "int16" else clip.astype(dtype)

    return make


@pytest.fixture(scope="session")
def time_yardstick(make_clip):
    clip = make_clip(YARDSTICK_S)
    dnsmos(clip)  # Loads the model, and the libraries whose threads are limited next.

    def measure():
        times = []
        for _ in range(30):
            start = time.process_time()
            dnsmos(clip)
            times.append(time.process_time() - start)
        return statistics.median(times)

    with threadpool_limits(1):
        yield measure


@pytest.fixture
def note(request):
    """Adds a line to the closing summary."""
    return lambda text: lines.append(f"{request.node.name:<52}{text}")


@pytest.fixture
def race(benchmark, time_yardstick, note):
    """Benchmarks `work` on `seconds` of audio, and returns its speed in yardsticks."""

    def run(work, seconds):
        before = time_yardstick()
        benchmark(work)
        yardstick = YARDSTICK_S / min(before, time_yardstick())
        speed = seconds / benchmark.stats.stats.median
        benchmark.extra_info.update(times_real_time=speed, yardsticks=speed / yardstick)
        note(f"{speed / yardstick:5.2f} yardsticks: {speed:.0f} / {yardstick:.0f} x real time")
        return speed / yardstick

    return run


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section(f"speed with {voxgauge.instruction_set()}")
    for line in lines:
        terminalreporter.line(line)
