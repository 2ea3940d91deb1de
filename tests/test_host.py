"""The library is a good guest: it works while its host exits, and lets Ctrl-C through."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import voxgauge

# The handlers are registered before any of the library's tables is built, so they run after
# anything that the library would destroy.
LATE_SCORING = r"""
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <voxgauge.h>
static float samples[1 << 16];
static size_t count;
static const char* method;
static pthread_key_t key;
static voxgauge_stream* kept;
static voxgauge_stream* begin(void) {
  voxgauge_model* model;
  voxgauge_stream* stream;
  voxgauge_options options = VOXGAUGE_OPTIONS(17000);
  options.srmr = 1;
  if (voxgauge_model_builtin(method, &model) || voxgauge_stream_create(model, &options, &stream) ||
      voxgauge_stream_push(stream, VOXGAUGE_FLOAT, samples, count)) abort();
  voxgauge_model_destroy(model);
  return stream;
}
static void end(void* stream) {
  voxgauge_result result = VOXGAUGE_RESULT;
  if (voxgauge_stream_finish(stream, &result) || voxgauge_stream_destroy(stream)) abort();
  printf("%.17g\n", result.mos);
}
static void end_and_score_again(void* stream) { end(stream), end(begin()); }
static void at_exit(void) { end_and_score_again(kept); }
__attribute__((destructor)) static void at_unload(void) { end(begin()); }
static void* work(void* unused) { return pthread_setspecific(key, begin()), unused; }
int main(int argc, char** argv) {
  pthread_t thread;
  method = argv[argc - 1], count = fread(samples, sizeof(float), 1 << 16, stdin);
  atexit(at_exit);
  end(begin());
  pthread_key_create(&key, end_and_score_again);
  pthread_create(&thread, NULL, work, NULL);
  pthread_join(thread, NULL);
  kept = begin();
  return 0;
}
"""


@pytest.fixture(scope="module")
def late_scoring(tmp_path_factory):
    folder, library = tmp_path_factory.mktemp("host"), Path(voxgauge.get_library())
    (folder / "late.c").write_text(LATE_SCORING)
    paths = ["-I", voxgauge.get_include(), library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run(["cc", "-pthread", "late.c", *paths, "-o", "late"], cwd=folder, check=True)
    return folder / "late"


@pytest.mark.parametrize("method", ["neural", "p563", "anique", "augmented", "hmm"])
def test_scoring_works_from_every_kind_of_destructor(late_scoring, speech, method):
    clip = speech[:60000]
    spoil_freed_memory = {"MALLOC_PERTURB_": "165"}
    output = subprocess.check_output(
        [late_scoring, method], input=clip.tobytes(), env=spoil_freed_memory
    )
    expected = voxgauge.score(clip, 17000, method=method).mos
    assert list(map(float, output.split())) == pytest.approx([expected] * 6, abs=0.01)


def test_a_long_array_answers_ctrl_c_promptly():
    ten_days = np.broadcast_to(np.int16(8), 8000 * 864_000)
    handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    started = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            voxgauge.score(ten_days, 8000)
    finally:
        signal.signal(signal.SIGVTALRM, handler)
    assert time.process_time() - started < 2
