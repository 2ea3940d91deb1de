import os
import signal
from pathlib import Path

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from hypothesis import settings

from voxgauge.cli import main

ROOT = Path(__file__).parent.parent

# A shell starts background jobs deaf to Ctrl-C, and the commands that tests interrupt would be too.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def missing():
    """Skips a test that lacks something from outside the checkout. CI must have it all."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def data(missing):
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        missing("needs the speech and listening tests in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def speech(examples):
    """Almost 8 s of clean synthetic speech at 16 kHz."""
    samples, _ = soundfile.read(examples / "synthetic_clean.flac", dtype="float32")
    samples.flags.writeable = False
    return samples


@pytest.fixture(scope="session")
def with_noise():
    def add(signal, snr_db):
        noise = np.random.default_rng(0).standard_normal(len(signal), np.float32)
        return signal + noise * signal.std() * np.float32(10 ** (-snr_db / 20))

    return add


@pytest.fixture(scope="session")
def cli():
    def run(*arguments):
        return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def listening_test(tmp_path_factory, speech, with_noise):
    """A table of made-up ratings that follow the SNR: 12 conditions, each with two stretches."""
    folder = tmp_path_factory.mktemp("listening")
    lines = ["file,mos,condition,speaker,votes,std,snr"]
    for snr_db in range(4, 40, 3):
        for speaker, part in ("a", speech[:56000]), ("b", speech[64000:]):
            soundfile.write(folder / f"{speaker}{snr_db}.wav", with_noise(part, snr_db), 16000)
            mos = 1 + snr_db / 12 + 0.1 * np.sin(len(lines))
            lines.append(f"{speaker}{snr_db}.wav,{mos:.3f},c{snr_db},{speaker},24,0.7,{snr_db}")
    (folder / "ratings.csv").write_text("\n".join(lines) + "\n")
    return folder / "ratings.csv"
