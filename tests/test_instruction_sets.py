"""Each instruction set is forced in a process of its own, since the choice is made once."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from voxgauge import _core


def python(instruction_set, *arguments):
    environment = os.environ | {"VOXGAUGE_SIMD": instruction_set}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )


def test_the_widest_set_is_the_default():
    assert _core.instruction_sets()[-1] in python("", "-m", "voxgauge", "--version").stdout


@pytest.mark.parametrize("name", _core.instruction_sets())
def test_every_set_passes_the_kernel_tests(name):
    assert f"({name})" in python(name, "-m", "voxgauge", "--version").stdout
    run = python(
        name, "-m", "pytest", "-q", "-p", "no:cacheprovider", Path(__file__).parent / "kernels"
    )
    assert run.returncode == 0, run.stdout


def spread_over_sets(folder):
    script = (
        "import pathlib, sys, voxgauge\n"
        "print([voxgauge.score(p).mos for p in sorted(pathlib.Path(sys.argv[1]).iterdir())])"
    )
    runs = [python(name, "-c", script, folder) for name in _core.instruction_sets()]
    return np.ptp([json.loads(run.stdout) for run in runs], axis=0).max()


def test_every_set_gives_the_same_mos(speech, with_noise, tmp_path):
    for rate, snr_db in (8000, 15), (16000, 90), (44100, 30), (48000, 5):
        signal = soxr.resample(with_noise(speech, snr_db), 16000, rate)
        soundfile.write(tmp_path / f"{rate}.wav", np.pad(signal, rate), rate)
    assert spread_over_sets(tmp_path) < 0.002


@pytest.mark.parametrize("name", ["tcd_voip", "p835_wideband"])
def test_every_set_gives_the_same_mos_for_recorded_speech(data, name):
    assert spread_over_sets(data / "rated" / name / "audio") < 0.002


def test_an_unknown_set_is_an_error_and_not_a_fallback(examples):
    run = python("mmx", "-m", "voxgauge", "score", examples / "synthetic_clean.flac")
    assert run.returncode == 1
    assert "VOXGAUGE_SIMD is 'mmx', but this processor offers: baseline" in run.stderr
