"""What 0.1.0 wrote still opens, and what was built against it still runs."""

import csv
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import voxgauge
from voxgauge.tables.rows import Row
from voxgauge.tables.scores import open_scores, read_scores

STORED = Path(__file__).with_name("stored")
SCORES = json.loads((STORED / "scores.json").read_text())
# Each struct is followed by bytes that the library must neither read as fields nor write.
OLD_PROGRAM = r"""
#include <stdio.h>
#include <string.h>
#include "voxgauge.h"
static void on_event(const voxgauge_event* e, void* user) {
  fprintf(user, "%s %.17g %.17g\n", voxgauge_event_name(e->kind), e->start_s, e->end_s);
}
int main(void) {
  static float samples[1 << 19];
  struct { voxgauge_options it; char after[64]; } options = {VOXGAUGE_OPTIONS(16000), {0}};
  struct { voxgauge_result it; char after[1024]; } result = {VOXGAUGE_RESULT, {0}};
  voxgauge_model* model;
  voxgauge_stream* stream;
  size_t count = fread(samples, sizeof(float), 1 << 19, stdin);
  memset(options.after, 0x55, sizeof options.after);
  options.it.on_event = on_event, options.it.user = stdout;
  if (voxgauge_model_builtin("neural", &model) ||
      voxgauge_stream_create(model, &options.it, &stream) ||
      voxgauge_stream_push(stream, VOXGAUGE_FLOAT, samples, count) ||
      voxgauge_stream_finish(stream, &result.it)) return 1;
  for (size_t i = 0; i < sizeof result.after; ++i) if (result.after[i]) return 2;
  printf("%.17g %.17g %u %s\n", result.it.mos, result.it.snr_db, result.it.flags,
         voxgauge_cause_name(result.it.causes[0].kind));
  return voxgauge_stream_destroy(stream);
}
"""


@pytest.mark.parametrize("name", SCORES)
def test_a_stored_model_rates_a_plain_clip_as_it_did(name, speech, with_noise):
    for clip, (model, scale, *numbers) in zip(
        (speech, with_noise(speech, 15)), SCORES[name], strict=True
    ):
        result = voxgauge.score(clip, 16000, model=STORED / name)
        assert (result.model, result.scale) == (model, scale)
        assert [result.mos, *result.interval] == pytest.approx(numbers, abs=0.005)


@pytest.mark.parametrize("name", ["table.csv", "table.jsonl"])
def test_a_stored_table_opens_whole(name, cli, tmp_path):
    with open(STORED / "table.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    scores = read_scores(open_scores(STORED / name, ["mos"]))
    assert list(scores["file"]) == [row["file"] for row in rows]
    np.testing.assert_equal(scores["mos"], [float(row["mos"] or "nan") for row in rows])
    assert "one_way" in scores["findings"][-1]
    assert cli("report", STORED / name, "-o", tmp_path / "page.html").exit_code == 0
    assert list(Row.COLUMNS)[: len(rows[0])] == list(rows[0])


def test_a_program_compiled_against_the_first_header_runs(speech, with_noise, tmp_path):
    library = Path(voxgauge.get_library())
    (tmp_path / "old.c").write_text(OLD_PROGRAM)
    paths = ["-I", STORED, library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run(["cc", "old.c", *paths, "-o", "old"], cwd=tmp_path, check=True)
    quiet = with_noise(np.tile(speech, 2), 25) / 50
    quiet[20000:50000] = 0
    done = subprocess.run(tmp_path / "old", input=quiet.tobytes(), capture_output=True, check=True)
    *events, (mos, snr_db, flags, cause) = map(str.split, done.stdout.decode().splitlines())
    result = voxgauge.score(quiet, 16000)
    assert {voxgauge.Event(k, float(a), float(b)) for k, a, b in events} == set(result.events)
    assert result.events
    assert (float(mos), float(snr_db)) == (result.mos, result.measures.snr_db)
    assert (flags, cause) == ("1", result.causes[0].name)
