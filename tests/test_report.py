import base64
import csv
import io
import re
import subprocess
import sys
import tracemalloc
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
import soundfile
from bulk import faulty_call
from PIL import Image

import voxgauge
from voxgauge import Cause, Event, Window
from voxgauge.report.spectrogram import Spectrogram
from voxgauge.report.timeline import MAX_LISTED, MAX_MARKS, MAX_STEPS, Timeline
from voxgauge.tables.formats import FORMATS
from voxgauge.tables.rows import Row


class Page(HTMLParser):
    """A page's visible text, and its elements."""

    def __init__(self, path):
        super().__init__()
        self.source, self.elements, self._texts = Path(path).read_text("utf-8"), [], []
        self.feed(self.source)
        self.text = " ".join(" ".join(self._texts).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})

    def handle_data(self, data):
        if self.lasttag != "style":
            self._texts.append(data)

    def styles(self, name):
        """The percentages in the style of each element of a class."""
        styles = (e["style"] for e in self.elements if e.get("class") == name and "style" in e)
        return [[float(n) for n in re.findall(r"([\d.]+)%", style)] for style in styles]

    def pictures(self):
        sources = (e["src"].partition(",")[2] for e in self.elements if e["tag"] == "img")
        return [np.array(Image.open(io.BytesIO(base64.b64decode(s))).convert("L")) for s in sources]


@pytest.fixture
def report(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        done = cli("report", *arguments, "-o", "page.html", "--overwrite")
        assert done.exit_code == 0, done.stderr
        return Page("page.html")

    return run


def scored(file, mos, **cells):
    return Row(file=file, status="ok", mos=mos, **{"scale": "wideband", "model": "m-1"} | cells)


def save(rows, name="scores.csv", form="csv"):
    Path(name).write_bytes(FORMATS[form].header() + FORMATS[form].lines(rows))
    return name


ROWS = [
    scored("a.wav", 4.25, channel=0, duration_s=1234.5),
    scored("a.wav", 2.5, channel=1, duration_s=1234.5, cause="echo", events_mute=3),
    scored("é, b.wav", 1.125, channel=0, cause="noise", snr_db=-3.2, events_mute=1),
    scored("c.wav", 2.125, channel=0, cause="noise", mos_low=1.5, mos_high=2.75),
    Row(file="d.wav", channel=0, status="no_speech", scale="wideband", model="m-1"),
    Row(file="e.wav", status="error", message="it is empty"),
]


def test_a_call_shows_each_party_with_its_score_causes_events_and_flags(report, speech, with_noise):
    call = faulty_call(speech, with_noise)
    soundfile.write("call.wav", np.c_[call, 0 * call], 16000)
    page, result = report("call.wav", "--srmr"), voxgauge.score("call.wav")
    first, second = page.text.split("Channel 1")
    assert f"MOS {result.mos:.2f} 90% interval {result.interval[0]:.1f} to" in first
    assert "Main cause background noise Worst stretch 0:16 to 0:24" in first
    assert re.search(r"mute 0:0(8.9|9.0)\d 0:09.[23]\d \d+ ms", first)
    assert re.search(r"SNR \d+ dB .* SRMR \d", first)
    assert "No score silence or an idle line one-way audio" in second
    heights = [(window.mos - 1) * 25 for window in result.windows[1:]]
    assert np.ravel(page.styles("score")) == pytest.approx(heights, abs=0.01)
    assert len(page.styles("interval")) == 3
    assert page.styles("worst") == [[50, 25]]
    assert pytest.approx([100 * 9 / 32, 100 * 0.3 / 32], abs=0.07) in page.styles("event")
    spoken, silent = page.pictures()
    row, column = np.unravel_index(spoken[:, :350].argmax(), (256, 350))
    assert (256 - row) * 31.25 == pytest.approx(425, abs=40)
    assert 1 <= column / 1400 * 32 <= 3
    assert np.ptp(silent) == 0


@pytest.mark.parametrize(
    ("seconds", "method", "words"),
    [(0, "neural", "No score"), (0.01, "neural", "No score"), (3, "p563", "none named")],
)
def test_the_shortest_clips_get_a_page(report, speech, seconds, method, words):
    soundfile.write("clip.wav", speech[: int(seconds * 16000)], 16000)
    page = report("clip.wav", "--method", method)
    assert (words in page.text, len(page.pictures())) == (True, 1)


def test_a_long_call_gets_a_close_up_of_its_worst_stretch(report, speech, with_noise):
    call = np.r_[np.zeros(16000 * 96), faulty_call(speech, with_noise)]
    soundfile.write("call.wav", call, 16000)
    page = report("call.wav")
    whole, close = page.pictures()
    assert re.search(r"close up .* 1:52 1:53 .* 2:00", page.text)
    assert np.median(close) > np.median(whole) + 40


def test_a_spectrogram_does_not_depend_on_the_blocks_that_it_is_fed(speech):
    whole, pieces = Spectrogram(16000, 1, 6), Spectrogram(16000, 1, 6)
    whole.push(speech)
    for block in np.array_split(speech, 700):
        pieces.push(block)
    assert np.abs(whole.finish().astype(int) - pieces.finish()).max() <= 1


def test_the_timeline_of_a_day_stays_small_and_loses_no_fault():
    timeline, count, held = Timeline(), 10_800, []
    tracemalloc.start()
    for n in range(count):
        mos, end_s = (1.0, 8 * n + 6) if n == 7777 else (4.0, 8 * n + 1.1)
        causes, events = (Cause("noise", 1, 0.5),), (Event("mute", 8 * n + 1, end_s),)
        timeline.add(
            [Window(8 * n, 8 * n + 8, "ok", mos, 5, (1, 5), causes, events * (n % 7 == 0))]
        )
        if n in (count // 10, count - 1):
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    steps, lane = timeline.steps, timeline.lanes["mute"]
    assert held[1] < 1.5 * held[0]
    assert (len(steps) <= MAX_STEPS, len(lane.marks) <= MAX_MARKS) == (True, True)
    assert [step.start_s for step in steps[1:]] == [step.end_s for step in steps[:-1]]
    (worst,) = (step for step in steps if step.lowest == 1)
    assert worst.start_s <= 8 * 7777 < worst.end_s
    assert worst.mean("mos") == pytest.approx(4 - 3 / timeline.windows_per_step)
    assert worst.losses == {"noise": 0.5}
    assert lane.events == sum(mark.events for mark in lane.marks) == len(range(0, count, 7))
    assert len(timeline.listed) == MAX_LISTED
    assert Event("mute", 8 * 7777 + 1, 8 * 7777 + 6) in timeline.listed


def test_a_batch_shows_statuses_apart_causes_and_each_worst_call_once(report):
    page = report(save(ROWS))
    assert "5 files · 6 rows" in page.text
    assert re.search(r"ok 4 67% .* no_speech 1 17% .* error 1 17%", page.text)
    assert "Mean MOS 2.50" in page.text
    assert "background noise 50% 2 1.62 echo or reverberation 25% 1 2.50" in page.text
    assert "mute 50% 2 4" in page.text
    assert re.findall(r"(\w.wav) (\d) ", page.text) == [
        ("b.wav", "0"),
        ("c.wav", "0"),
        ("a.wav", "1"),
    ]
    assert [left for left, _ in page.styles("bar")] == [2.5, 27.5, 37.5, 80]
    assert "1 it is empty e.wav" in page.text


def test_scales_and_models_are_never_averaged_together(report):
    rows = [
        scored("a", 2.0),
        scored("a", 3.0, scale="narrowband"),
        scored("a", 4.0, model="m-2"),
        scored("a", 87.0, model="mine", scale="calibrated"),
    ]
    assert re.findall(r"(\S+), (\w+) scale Mean MOS (\S+)", report(save(rows)).text) == [
        (row.model, row.scale, f"{row.mos:.2f}") for row in rows
    ]


def test_a_batch_with_no_score_says_so(report):
    assert "No row has a score" in report(save(ROWS[-2:])).text


def test_a_larger_batch_makes_no_larger_page(report):
    letters = str.maketrans("0123456789", "abcdefghij")

    def size(count):
        rows = (
            scored(f"{n:06}.wav", 1 + n % 400 / 100, message=f"{n}".translate(letters))
            for n in range(count)
        )
        return len(report(save(rows)).source)

    assert size(8000) < 1.05 * size(800)


def test_what_score_writes_gives_one_page_in_any_format_and_from_a_pipe(cli, report, examples):
    call = examples / "synthetic_call.wav"
    for name in "a.csv", "a.jsonl", "a.out":
        cli("score", call, "-o", name)
    command = [sys.executable, "-m", "voxgauge", "score", "-", "-o", "live.csv"]
    subprocess.run(command, input=call.read_bytes(), check=True)
    names = "a.csv", "a.jsonl", "a.out", "live.csv"
    (text,) = {report(n).text.replace(n, "").replace(str(call), "-") for n in names}
    mean = np.mean([round(party.mos, 3) for party in voxgauge.score(call).channels])
    assert f"Mean MOS {mean:.2f}" in text


def test_a_table_saved_again_from_a_spreadsheet_gives_the_same_page(report):
    clean = report(save(ROWS)).source
    with open("scores.csv", encoding="utf-8", newline="") as file:
        header, *rows = (row[::-1] for row in csv.reader(file))
    with open("scores.csv", "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerows([["March calls"], [], [name.replace("_", " ").title() for name in header]])
        for row in rows:
            cells = (re.sub(r"(?<=\d)\.(?=\d)", ",", cell) for cell in row)
            writer.writerows(
                [[{"1234,5": "1.234,5", "ok": "OK"}.get(c, c) for c in cells], [""] * 3]
            )
    assert report("scores.csv").source == clean


@pytest.mark.parametrize(
    ("form", "old", "new", "words"),
    [
        ("csv", b"1.125", b"1125", "line 4: the mos is '1125', outside the scale"),
        ("csv", b"2.5,", b"02-May,", "line 3: the mos is '02-May', which is not a number"),
        ("csv", b"4.25", b"", "line 2: the status is ok, but the mos is empty"),
        ("csv", b"no_speech", b"fine", "line 6: the status is 'fine'"),
        ("csv", b"model", b"maker", "'scale' and 'model'"),
        ("jsonl", b"null}", b"nu", "line 1: it is not one whole JSON object"),
        ("jsonl", b'"scale"', b'"size"', "line 1: the status is ok, but the scale is empty"),
    ],
)
def test_a_spoilt_table_is_refused_with_its_line(cli, report, form, old, new, words):
    path = Path(save(ROWS, f"scores.{form}", form))
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    run = cli("report", path)
    assert (run.exit_code, words in run.stderr, Path("scores.html").exists()) == (1, True, False)


def test_names_stay_text_and_a_page_loads_nothing(report, speech):
    name = '<img src=x onerror="a">{{ 1 }}&lt;'
    soundfile.write(f"{name}.wav", speech[:48000], 16000)
    rows = [scored(name, 2.0, model=name, message=name)]
    for page in report(f"{name}.wav"), report(save(rows, f"{name}.csv")):
        assert name in page.text
        assert not {"script", "link", "a"} & {element["tag"] for element in page.elements}
        assert all(e["src"].startswith("data:") for e in page.elements if "src" in e)
        assert not re.search(r"url\(|@import", page.source)


def test_a_page_is_named_after_its_input_and_is_not_replaced_unasked(cli, report):
    assert cli("report", save(ROWS)).exit_code == 0
    first = Path("scores.html").read_bytes()
    assert "--overwrite" in cli("report", save(ROWS[:1])).stderr
    Path("scores.csv").write_text("spoilt")
    assert cli("report", "scores.csv", "--overwrite").exit_code == 1
    assert Path("scores.html").read_bytes() == first


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gone.wav"], "no such file"),
        (["."], "is a folder"),
        (["-"], "save the pipe as a file"),
        (["notes.wav"], "not readable as audio"),
        (["book.xlsx"], "found no header line"),
        (["scores.csv", "--scale=narrowband"], "--scale is for a recording"),
        (["scores.csv", "-o", "scores.csv", "--overwrite"], "is an input"),
    ],
)
def test_a_report_that_makes_no_sense_is_refused(cli, report, arguments, words):
    save(ROWS)
    for name in "notes.wav", "book.xlsx":
        Path(name).write_text("notes")
    run = cli("report", *arguments)
    assert (run.exit_code, words in run.stderr, list(Path().glob("*.html"))) == (1, True, [])


def test_scoring_needs_no_report_extra_and_report_names_it(examples):
    script = "import sys; sys.modules.update(jinja2=None, PIL=None); "
    script += "from voxgauge.cli import main; main()"
    score, report = (
        subprocess.run(
            [sys.executable, "-c", script, command, examples / "synthetic_call.wav"],
            capture_output=True,
            text=True,
        )
        for command in ("score", "report")
    )
    assert ("main cause" in score.stdout, "'report' extra" in report.stderr) == (True, True)
