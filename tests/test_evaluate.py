import json
import shutil

import numpy as np
import pytest
import soundfile
from scipy import stats

import voxgauge
from voxgauge.evaluation.ratings import read_ratings


@pytest.fixture
def evaluate(cli):
    return lambda *arguments: json.loads(cli("evaluate", *arguments, "--format=json").stdout)


@pytest.fixture
def table(listening_test, tmp_path):
    return shutil.copytree(listening_test.parent, tmp_path / "test") / "ratings.csv"


def test_files_and_conditions_before_and_after_mapping(evaluate, cli, table):
    ratings = read_ratings(table)
    scores, mos = np.array([(voxgauge.score(r.file).mos, r.mos) for r in ratings]).T
    (result,) = evaluate(table)["evaluations"]
    files, conditions = result["per_file"], result["per_condition"]
    assert files["unmapped"]["pearson"] == pytest.approx(stats.pearsonr(scores, mos).statistic)
    errors = np.abs(scores - mos)
    assert files["unmapped"]["outlier_ratio"] == np.mean(
        errors > stats.t.ppf(0.975, 23) * 0.7 / 24**0.5
    )
    errors = np.abs((scores - mos).reshape(12, 2).mean(axis=1))
    assert conditions["unmapped"]["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert conditions["unmapped"]["outlier_ratio"] == np.mean(errors > 1.96 * 0.7 / 48**0.5)
    assert [level[kind]["freedom"] for level in (files, conditions) for kind in level] == [
        24,
        20,
        12,
        8,
    ]
    assert files["mapped"]["pearson"] > files["unmapped"]["pearson"]
    lines = cli("evaluate", table).stdout.splitlines()
    assert lines[2].split() == ["unmapped", "mapped"] * 2
    assert lines[5].split()[1] == f"{files['unmapped']['spearman']:.3f}"


def test_a_column_of_predictions_needs_no_audio(evaluate, listening_test, tmp_path):
    shutil.copy(listening_test, tmp_path / "ratings.csv")
    (result,) = evaluate(tmp_path / "ratings.csv", "--column=SNR")["evaluations"]
    assert result["per_file"]["unmapped"]["rmse"] > 10
    assert result["per_file"]["mapped"]["rmse"] < 0.1


def test_predictions_from_another_table_are_matched_by_file(evaluate, table):
    ratings = read_ratings(table)
    rows = [
        f"./{r.file.name};{r.mos}".replace(".", ",").replace(",/", "./").replace(",wav", ".wav")
        for r in ratings[2:]
    ]
    table.with_name("theirs.csv").write_text("\n".join(["file;theirs", *rows[::-1], "a4.wav;"]))
    report = evaluate(
        table, "--method=p563", "--column=theirs", "--columns-from", table.with_name("theirs.csv")
    )
    ours, theirs = report["evaluations"]
    assert (ours["per_file"]["unmapped"]["count"], theirs["per_file"]["unmapped"]["rmse"]) == (
        22,
        0,
    )
    assert list(report["left_out"].values()) == ["no theirs", "not in theirs.csv"]
    (difference,) = report["differences"]
    assert difference["per_file"]["pearson"] < 0.001
    assert difference["unmapped_pearson_gain"][1] < 0


def test_each_dataset_has_its_own_conditions_and_mapping(evaluate, tmp_path):
    rows = [
        f"{lab}{i}.wav,{1 + shift + i / 4},{i},{lab},{i}"
        for lab, shift in (("x", 0), ("y", 1))
        for i in range(8)
    ]
    (tmp_path / "r.csv").write_text("\n".join(["file,mos,condition,dataset,guess", *rows]))
    conditions = evaluate(tmp_path / "r.csv", "--column=guess")["evaluations"][0]["per_condition"]
    assert (conditions["mapped"]["count"], conditions["mapped"]["freedom"]) == (16, 8)
    assert conditions["mapped"]["rmse"] < 1e-6


def test_a_silent_file_is_left_out_and_a_missing_one_stops_the_run(cli, evaluate, table):
    soundfile.write(table.with_name("a7.wav"), np.zeros(16000), 16000)
    assert evaluate(table)["left_out"] == {str(table.with_name("a7.wav")): "no_speech"}
    assert "left out (no_speech)" in cli("evaluate", table).stdout
    table.with_name("b7.wav").unlink()
    run = cli("evaluate", table)
    assert (run.exit_code, run.stdout) == (1, "")
    assert "b7.wav: No such file" in run.stderr


def test_the_plot_has_a_panel_for_each_predictor_and_level(cli, table):
    cli("evaluate", table, "--method=neural", "--column=snr", "--plot", table.with_name("p.svg"))
    assert table.with_name("p.svg").read_text().count('id="axes_') == 4


def test_votes_on_another_scale_get_error_bands_and_intervals_of_their_own(cli, tmp_path):
    rows = [f"{n}.wav,{who},{10 * n + who},{10 * n + 8}" for n in range(8) for who in (0, 2, 4)]
    table = tmp_path / "votes.csv"
    table.write_text("\n".join(["clip,listener,points,guess", *rows, "8.wav,0,82,88"]))
    options = "--column=guess", "--file-column=clip", "--mos-column=points", "--format=json"
    assert "--range LOW HIGH" in cli("evaluate", table, *options).stderr
    run = cli("evaluate", table, *options, "--range", 0, 100)
    assert "25 votes on 9 files; columns used: file from 'clip'" in run.stderr
    figures = json.loads(run.stdout)["evaluations"][0]["per_file"]["unmapped"]
    assert figures["error_shares"] == dict.fromkeys(["6.25", "12.5", "18.75", "25", "31.25"], 1)
    outside = [6 - stats.t.ppf(0.975, 2) * 2 / 3**0.5] * 8 + [6 - 1.96 * 2]
    assert figures["rmse_star"] == pytest.approx(np.sqrt(np.mean(np.square(outside))))
