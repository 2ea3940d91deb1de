import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from score_tables import save, scored, unscored

from voxgauge import TableError
from voxgauge.report.dates import as_days, day_in

SCORES = {
    "north": [3.9, 4.1, 4.0, 4.2],
    "south": [2.4, 2.9, 2.6, 2.5],
    "west": [4.0, 3.8, 4.3, 3.9],
}
ROWS = [
    scored(f"calls/{trunk}/2027-03-0{n + 1}/in-{trunk}-{1000 * len(trunk) + n}.{mos}.wav", mos)
    for trunk, own in SCORES.items()
    for n, mos in enumerate(own)
]


@pytest.fixture
def rank(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(rows, *options):
        done = cli("report", save(rows), *options, "--format=json", "--overwrite")
        return json.loads(done.stdout, parse_constant=pytest.fail) if done.stdout else done.stderr

    return run


def trunk_of(row):
    return row["file"].split("/")[1]


@pytest.mark.parametrize("by", ["folder:2", "name:2", "name:-2", r"name:in-([a-z]+)", "Trunk"])
def test_groups_are_ranked_with_students_intervals(rank, by):
    (ranking,) = rank([row | {"trunk": trunk_of(row)} for row in ROWS], "--by", by)
    assert [(g["key"], g["below_the_rest"]) for g in ranking["groups"]] == [
        ("south", True),
        ("west", False),
        ("north", False),
    ]
    for group in ranking["groups"]:
        expected = stats.ttest_1samp(SCORES[group["key"]], 0).confidence_interval()
        assert group["interval"] == pytest.approx(list(expected))


@pytest.mark.parametrize(
    ("heading", "key"),
    [
        ("File", lambda file: file),
        ("recordingfile", lambda file: "D:\\spool\\" + file[6:-4].replace("/", "\\") + ".gsm"),
        ("uniqueid", lambda file: file.rpartition("-")[2].removesuffix(".wav")),
    ],
)
def test_call_records_are_matched_by_path_name_or_id(rank, heading, key):
    records = [{heading: key(row["file"]), "Carrier": trunk_of(row)} for row in ROWS[1:]]
    records[-1]["Carrier"] = " WEST."
    (ranking,) = rank(ROWS, "--by=carrier", "--with", save(records, "cdr.csv"))
    assert {g["key"]: g["calls"] for g in ranking["groups"]} == {
        "south": 4,
        None: 1,
        "west": 4,
        "north": 3,
    }


def test_a_captured_call_is_matched_by_its_id_even_if_that_looks_like_a_formula(rank):
    rows = [
        scored("t.pcap", 3, call="'-x@host.org", ssrc="0x1"),
        scored("t.pcap", 4, call="y", ssrc="0x2"),
    ]
    records = [{"Call-ID": "y", "agent": "Ann"}, {"Call-ID": "-x@host.org", "agent": "Bo"}]
    (ranking,) = rank(rows, "--by=agent", "--with", save(records, "cdr.csv"))
    assert [(g["key"], g["mean"]) for g in ranking["groups"]] == [("Bo", 3), ("Ann", 4)]


def test_records_that_disagree_or_match_nothing_are_refused(rank):
    records = save([{"file": "a/1.wav", "k": "x"}, {"file": "b/1.wav", "k": "y"}], "cdr.csv")
    options = "--by=k", "--with", records
    assert rank([scored("c/b/1.wav", 3)], *options)[0]["groups"][0]["key"] == "y"
    assert "lines 2 and 3 both match c/1.wav" in rank([scored("c/1.wav", 3)], *options)
    assert "--on" in rank([scored("2.wav", 3)], *options)
    assert "cdr.csv has: file, k" in rank(ROWS, "--by=trunk", "--with", records)
    assert "finds nothing" in rank(ROWS, "--by=folder:7")


def test_a_call_counts_once_with_the_findings_of_both_parties(rank, cli):
    rows = [
        scored("x/1.wav", 4.0, channel=0),
        unscored("x/1.wav", channel=1, findings="one_way"),
        scored("x/2.wav", 3.0, channel=0, cause="noise"),
        scored("x/2.wav", 4.0, channel=1),
        unscored("y/3.wav", "error"),
    ]
    by_folder, by_channel = rank(rows, "--by=folder", "--by=channel")
    y, x = by_folder["groups"]
    assert (y["key"], y["scored"], y["mean"]) == ("y", 0, None)
    assert (x["calls"], x["mean"], x["findings"], x["cause"]) == (2, 3.5, {"one_way": 0.5}, "noise")
    assert x["interval"] == [1, 5]
    assert [g["mean"] for g in by_channel["groups"]] == [None, 3.5, 4.0]
    text = cli("report", "scores.csv", "--by=folder", "--overwrite").stdout
    assert "one_way 50.0%" in text.splitlines()[2]


def test_equal_groups_are_seldom_marked_and_models_are_ranked_apart(rank):
    scores = np.random.default_rng(0).normal(3.5, 0.3, 2000).round(3)
    rows = [scored(f"{n % 100}/{n}.wav", mos) for n, mos in enumerate(scores)]
    first, second = rank([*rows, scored("1/x.wav", 1, model="m-2")], "--by=folder")
    assert not any(group["below_the_rest"] for group in first["groups"])
    assert (second["model"], len(second["groups"])) == ("m-2", 1)


@pytest.mark.parametrize("by", ["date", "folder"])
def test_days_get_a_trend(rank, by):
    (ranking,) = rank(ROWS, "--by", by)
    assert (ranking["is_trend"], ranking["groups"][0]["key"]) == (True, "2027-03-01")
    points = Path("scores.html").read_text().partition('points="')[2].partition('"')[0].split()
    assert [float(point.split(",")[0]) for point in points] == [12.5, 37.5, 62.5, 87.5]


def test_dates_are_read_as_they_are_written_and_never_guessed():
    for path in "a/2027/03/09/1.wav", "out-100-20270309-101500.wav", "x20270309101500.wav":
        assert day_in(path) == "2027-03-09"
    assert day_in("4420270309.wav") is None
    for keys in (
        ["2027-03-09 10:15:00", "2027-03-13T00:00:00Z"],
        ["9.3.2027", "13.03.27 10:15"],
        ["09/03/2027", "13/03/2027"],
        ["9 Mar 2027 10:15:00", "March 13, 2027"],
        ["46455.427", "1804939200"],
        ["3/9/2027 10:15 AM", "3/13/2027"],
    ):
        assert list(as_days(keys, "Start").values()) == ["2027-03-09", "2027-03-13"]
    assert as_days(["2027-03-09", "trunk"]) is as_days(["46455"], "agent") is None
    with pytest.raises(TableError, match="could be 2027-03-09 or 2027-09-03"):
        as_days(["09/03/2027"])
