import json
from pathlib import Path

import numpy as np
import pytest
import soundfile
from scipy import stats
from score_tables import save, scored, unscored

import voxgauge
from voxgauge.evaluation.comparison import compare_scores
from voxgauge.evaluation.pairing import pair
from voxgauge.tables.scores import scores_of_rows

A, B = [3.1, 4.2, 2.6, 3.9, 3.3, 4.0], [2.9, 4.1, 2.0, 3.8, 3.35, 3.6]


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(pattern, scores, **cells):
    return [scored(pattern.format(n), mos, **cells) for n, mos in enumerate(scores)]


@pytest.fixture
def compare(cli):
    def run(a, b, *options):
        done = cli("compare", save(a, "a.csv"), save(b, "b.csv"), "--format=json", *options)
        return json.loads(done.stdout, parse_constant=pytest.fail)

    return run


@pytest.mark.parametrize("is_paired", [True, False])
def test_the_figures_are_those_of_students_tests(compare, is_paired):
    result = compare(rows("old/{}.wav", A), rows("new/{}.flac" if is_paired else "x{}", B)[::-1])
    test = stats.ttest_rel(B, A) if is_paired else stats.ttest_ind(B, A, equal_var=False)
    assert result["paired"] == is_paired
    assert result["difference"] == pytest.approx(np.mean(B) - np.mean(A))
    assert result["p_value"] == pytest.approx(test.pvalue)
    assert result["interval"] == pytest.approx(list(test.confidence_interval()))
    assert result["a"]["interval"] == pytest.approx(
        list(stats.ttest_1samp(A, 0).confidence_interval())
    )
    assert [c["file_b"] for c in result["changes"][:1]] == ["new/2.flac"] * is_paired


@pytest.mark.parametrize("name_in_b", ["{}", "other{}"])
def test_equal_systems_differ_one_time_in_twenty(name_in_b):
    rng, rejected = np.random.default_rng(0), 0
    for _ in range(200):
        talkers = rng.uniform(3, 4.5, (2, 20))
        a, b = (talkers[:1] if name_in_b == "{}" else talkers) - rng.exponential(0.1, (2, 20))
        sides = scores_of_rows(rows("{}", a)), scores_of_rows(rows(name_in_b, b))
        rejected += compare_scores(*sides).is_significant
    assert 4 <= rejected <= 18


@pytest.mark.parametrize(
    ("a", "b", "pairs"),
    [
        (["a/m/1.wav", "a/f/1.wav"], [r"C:\b\f\1.wav", r"C:\b\m\1.wav"], [(0, 1), (1, 0)]),
        (["a/m/1.wav", "a/f/2.wav"], ["b/2.opus"], [(1, 0)]),
        (["a/m/1.wav", "a/f/1.wav"], ["b/x/1.wav", "b/y/1.wav"], []),
        (["a/t.pcap", "a/t.pcap"], ["b/t.pcap", "b/t.pcap"], [(0, 0), (1, 1)]),
        (["1", "2", "3"], ["3", "4", "5"], []),
    ],
)
def test_files_pair_by_their_names_wherever_they_lie(a, b, pairs):
    assert pair(a, b) == pairs


def test_calls_that_only_one_side_scored_are_shown_and_fail_a_gate(cli, compare):
    a = [*rows("{}", A), scored("died", 4.0), scored("gone", 4.0), unscored("silent")]
    b = [*rows("{}", A), unscored("died", findings="one_way"), unscored("silent"), scored("new", 1)]
    result = compare(a, b)
    assert (result["difference"], result["p_value"], result["b"]["compared"]) == (0, 1, 6)
    assert [tuple(call.values()) for call in result["left_out"]] == [
        ("died", "ok", "no_speech"),
        ("silent", "no_speech", "no_speech"),
        ("gone", "ok", None),
        ("new", None, "ok"),
    ]
    assert result["findings"] == [{"code": "one_way", "a": 0, "b": 1}]
    run = cli("compare", "a.csv", "b.csv", "--max-drop", 1)
    assert "ok in A, no_speech in B: 1\n  died" in run.stdout
    assert (run.exit_code, "no score for 2 of the calls" in run.stderr) == (3, True)


@pytest.mark.parametrize(("drop", "code"), [(0.3, 3), (0.05, 0), (-0.3, 0)])
def test_a_gate_fails_only_on_a_drop_beyond_its_limit(cli, drop, code):
    a, b = save(rows("{}", A), "a.csv"), save(rows("{}", np.subtract(A, drop)), "b.csv")
    assert cli("compare", a, b, "--max-drop", 0.1).exit_code == code


def test_a_call_counts_once_and_one_call_gets_no_test(compare):
    a = [scored("c", 4.0, channel=0), scored("c", 3.0, channel=1)]
    result = compare(a, [unscored("c", channel=0), scored("c", 3.5, channel=1)])
    assert (result["difference"], result["interval"], result["p_value"]) == (0.5, None, None)


def test_sides_that_do_not_compare_are_refused(cli):
    a = save(rows("{}", A), "a.csv")
    assert "--scale" in cli("compare", a, save(rows("{}", B, scale="narrowband"))).stderr
    assert "--any-model" in cli("compare", a, save(rows("{}", B, model="m-2"))).stderr
    assert cli("compare", a, "scores.csv", "--any-model").exit_code == 0
    assert "'method' is for audio" in cli("compare", a, a, "--method=p563").stderr
    assert "no such file" in cli("compare", a, "gone", "--any-model").stderr
    run = cli("compare", a, save(unscored(str(n)) for n in range(6)), "--plot=p.png")
    assert (run.exit_code, "No call has a score on both sides" in run.stdout) == (1, True)


def test_folders_tables_and_results_agree_and_name_the_cause(cli, speech, with_noise):
    for name, snr_db in ("old", 60), ("new", 12):
        Path(name).mkdir()
        for n in range(4):
            part = speech[16000 * n :][:64000]
            soundfile.write(f"{name}/{n}.wav", with_noise(part, snr_db), 16000)
    result = voxgauge.compare("old", voxgauge.score_many("new", jobs=1), jobs=1)
    assert result.is_significant
    assert result.causes[0].name == "noise"
    assert sum(c.a - c.b for c in result.causes) == pytest.approx(result.difference, abs=0.2)
    for table in "old.csv", "old.jsonl", "old.parquet":
        cli("score", "old", "-o", table, "--jobs=1")
        assert voxgauge.compare(table, "new", jobs=1).interval == result.interval
    run = cli("compare", "old", "new", "--jobs=1", "--plot=p.svg")
    assert run.stdout.startswith(f"B is worse than A: {result.difference:+.3f}")
    assert Path("p.svg").read_text().count('id="axes_') == 3
