"""The library that the package carries. Its misuse and its memory are tested in csrc/tests."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

import voxgauge

NATIVE_METHODS = ["neural", "p563", "anique", "augmented", "hmm"]
HEADER = Path(voxgauge.get_include(), "voxgauge.h").read_text()
FUNCTIONS = set(re.findall(r"^\w[\w *]* (voxgauge_\w+)\(", HEADER, re.MULTILINE))
PRINT_ALL = r"""
#include <stdio.h>
#include <stdlib.h>
#include <voxgauge.h>
static void on_event(const voxgauge_event* e, void* user) {
  fprintf(user, "%s %.17g %.17g\n", voxgauge_event_name(e->kind), e->start_s, e->end_s);
}
int main(int argc, char** argv) {
  static double bytes[1 << 19];
  voxgauge_model* model;
  voxgauge_options options = VOXGAUGE_OPTIONS(atoi(argv[2]));
  voxgauge_result r = VOXGAUGE_RESULT;
  size_t count = fread(bytes, atoi(argv[4]), sizeof bytes / 4, stdin);
  options.on_event = on_event, options.user = stdout, options.srmr = argc;
  if (voxgauge_model_builtin(argv[1], &model) ||
      voxgauge_score(model, &options, atoi(argv[3]), bytes, count, &r)) return 1;
  printf("%s %s\n", voxgauge_model_id(model), voxgauge_version());
  for (int i = 0; i < r.cause_count; ++i) printf("%s ", voxgauge_cause_name(r.causes[i].kind));
  printf("\n%.17g %.17g %.17g %.17g %.17g\n", r.mos, r.mos_low, r.snr_db, r.srmr, r.worst_mos);
  return 0;
}
"""


@pytest.fixture(scope="module")
def run_c(tmp_path_factory):
    folder, library = tmp_path_factory.mktemp("c"), Path(voxgauge.get_library())
    (folder / "main.c").write_text(PRINT_ALL)
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    paths = ["-I", voxgauge.get_include(), library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run(["cc", *strict, "main.c", *paths, "-o", "main"], cwd=folder, check=True)

    def run(method, rate, encoding, samples):
        command = [folder / "main", method, str(rate), str(encoding), str(samples.itemsize)]
        done = subprocess.run(command, input=samples.tobytes(), capture_output=True, check=True)
        *events, names, causes, numbers = map(str.split, done.stdout.decode().splitlines())
        events = {voxgauge.Event(kind, float(a), float(b)) for kind, a, b in events}
        return names, events, causes, [float(n) for n in numbers]

    return run


def summary(r):
    numbers = [r.mos, r.interval[0], r.measures.snr_db, r.measures.srmr, r.worst.mos]
    return [r.model, voxgauge.__version__], set(r.events), [c.name for c in r.causes], numbers


@pytest.mark.parametrize("method", NATIVE_METHODS)
def test_c_and_python_give_identical_results(run_c, speech, with_noise, method):
    floats = with_noise(np.tile(speech, 2), 25)
    floats[20000:21600] = 0
    for encoding, samples in enumerate([(floats * 32767).astype(np.int16), floats]):
        expected = summary(voxgauge.score(samples, 16000, method=method, srmr=True))
        assert expected[1]
        assert run_c(method, 16000, encoding, samples) == expected


@pytest.mark.parametrize(("encoding", "law"), [(2, "alaw"), (3, "ulaw")])
def test_g711_bytes_score_as_libsndfile_decodes_them(run_c, speech, tmp_path, encoding, law):
    path = tmp_path / "call.raw"
    soundfile.write(path, voxgauge.dsp.resample(speech, 16000, 8000), 8000, law.upper())
    payload = path.read_bytes() + bytes(range(256))
    path.write_bytes(payload)
    decoded, _ = soundfile.read(path, samplerate=8000, channels=1, subtype=law.upper())
    expected = voxgauge.score(decoded, 8000, srmr=True)
    stream = voxgauge.Stream(8000, srmr=True)
    stream.push_g711(payload, law)
    assert stream.finish() == expected
    assert run_c("neural", 8000, encoding, np.frombuffer(payload, np.uint8)) == summary(expected)


def test_the_library_exports_the_header_and_nothing_else(missing):
    if not shutil.which("nm"):
        missing("needs nm")
    listing = subprocess.check_output(["nm", "-D", "--defined-only", voxgauge.get_library()])
    assert {line.split()[-1] for line in listing.decode().splitlines()} == FUNCTIONS
    assert Path(voxgauge.get_library()).stat().st_size <= 10e6


def test_the_cython_declarations_cover_the_header():
    declared = Path(voxgauge.__file__).with_name("libvoxgauge.pxd").read_text()
    constants = set(re.findall(r"^  (VOXGAUGE_\w+)", HEADER, re.MULTILINE))
    assert FUNCTIONS | constants <= set(re.findall(r"\w+", declared))
