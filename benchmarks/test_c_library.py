"""The C library, through the two example programs."""

import resource
import subprocess
from pathlib import Path

import pytest

import voxgauge

EXAMPLES = Path(__file__).parent.parent / "examples" / "c"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder, library = tmp_path_factory.mktemp("c"), Path(voxgauge.get_library())
    paths = ["-I", voxgauge.get_include(), library, f"-Wl,-rpath,{library.parent}", "-pthread"]

    def make(name):
        subprocess.run(
            ["cc", "-O2", EXAMPLES / f"{name}.c", *paths, "-o", folder / name], check=True
        )
        return folder / name

    return make


def test_live_channels_on_one_core(build, make_clip, note):
    audio = make_clip(60, 8000, "int16").tobytes()
    output = subprocess.check_output([build("monitor"), "1", "1000", "40"], input=audio).decode()
    figures = dict(line.split(": ") for line in output.splitlines())
    note(str(figures))
    assert float(figures["live channels a core could hold"]) >= 3000
    assert float(figures["worst tick, ms"]) <= 5 * float(figures["mean tick, ms"])


@pytest.mark.parametrize("rate", [8000, 16000])
@pytest.mark.parametrize("method", ["neural", "p563", "anique", "augmented", "hmm"])
def test_an_hour_in_packets(build, make_clip, time_yardstick, note, tmp_path, method, rate):
    make_clip(3600, rate, "int16").tofile(tmp_path / "hour.raw")
    program = build("score")
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    with (tmp_path / "hour.raw").open() as audio:
        assert b"MOS" in subprocess.check_output([program, str(rate), method], stdin=audio)
    speed = 3600 / (resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before)
    note(f"{speed * time_yardstick() / 10:5.2f} yardsticks: {speed:.0f} x real time")
