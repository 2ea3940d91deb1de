import csv
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas
import pytest
import soundfile
from pages import Page, reporter

import voxgauge
from voxgauge.tables.formats import FORMATS
from voxgauge.tables.rows import FORMAT_1_COLUMNS, Row


@pytest.fixture
def report(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return reporter(cli)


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
        ("d.wav", "0"),
    ]
    assert "2 calls with no score" in page.text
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
        (["scores.csv", "--audio"], "add --calls"),
        (["scores.csv", "--with=book.xlsx"], "--with needs --by"),
        (["scores.csv", "scores.csv"], "voxgauge compare"),
        (["notes.wav", "--by=folder"], "--by is for a table"),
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


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_a_table_with_no_findings_column_gets_them_from_its_messages(report, form):
    messages = {
        "a": "the speech is far too quiet, at -53 dBov; one-way audio: channel 1 is never heard",
        "b": "the speech is far too quiet, at -61 dBov",
        "c": "the file is cut off, so only what it holds is scored",
        "d": "read as alaw, as its extension says, not as ulaw",
    }
    rows = [vars(scored(file, 4.0, message=text)) for file, text in messages.items()]
    table, path = pandas.DataFrame(rows)[list(FORMAT_1_COLUMNS)], f"old.{form}"
    if form == "csv":
        table.to_csv(path, index=False)
    else:
        table.to_json(path, orient="records", lines=True)
    text = report(path).text
    assert "too quiet 2 calls 50% missing audio 1 call 25% one-way audio 1 call 25%" in text
    assert "2 the speech is far too quiet, at -53 dBov a" in text
    (change, *_) = voxgauge.compare(path, path).findings
    assert (change.code, change.a, change.b) == ("audio_missing", 1, 1)


def test_parquet_and_a_workbook_give_the_page_of_the_csv(report):
    clean, table = report(save(ROWS)).text, pandas.read_csv("scores.csv")
    table.to_parquet("scores.parquet")
    table.to_excel("scores.xlsx", index=False)
    for suffix in "parquet", "xlsx":
        assert report(f"scores.{suffix}").text.replace(suffix, "csv") == clean


def test_the_worst_calls_lead_to_their_own_pages(cli, report, speech, with_noise):
    for name, snr_db in ("good.wav", 60), ("bad #1.wav", 5), ("gone.wav", 10):
        soundfile.write(name, with_noise(speech[:64000], snr_db), 16000)
    cli("score", ".", "-o", "scores.csv", "--scale=narrowband", "--jobs=1")
    Path("gone.wav").unlink()
    (link,) = report("scores.csv", "--calls=2", "--audio").links()
    own = Page(unquote(link))
    assert re.match(r"bad #1.wav .* narrowband scale", own.text)
    assert len(own.sounds()) == 1
    assert len(report("scores.csv", "--calls=3").links()) == 2
    report("scores.csv", "--calls=1")
    assert list(Path("page_calls").iterdir()) == [Path(unquote(link))]
    run = cli("report", "scores.csv", "--calls=3", "-o", "good.wav", "--overwrite")
    assert "good.wav is an input" in run.stderr
    run = cli("report", "scores.csv", "--calls=2", "-o", "page.htm")
    assert "page_calls exists" in run.stderr
    assert "no page for gone.wav" in cli("report", "scores.csv", "--calls=2").stderr


def test_legs_stored_apart_count_as_one_call(cli, report, speech):
    for side in "in", "out":
        soundfile.write(f"a-{side}.wav", speech[:48000], 16000)
    cli("score", ".", "--pair", "-in", "-out", "-o", "scores.csv", "--detail")
    page = report("scores.csv", "--calls=5")
    assert " 1 of 1 " in cli("compare", "scores.csv", ".", "--pair", "-in", "-out").stdout
    assert "2 files · 1 call" in page.text
    assert [Page(link).text[:22] for link in page.links()] == ["a-in.wav and a-out.wav"]
