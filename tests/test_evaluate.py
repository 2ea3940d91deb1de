import json

import numpy as np
import pytest
import soundfile

import voxgauge
from voxgauge.evaluation import agreement


def test_agreement_matches_worked_values():
    result = agreement([(1, 1), (2, 3), (3, 3), (4, 5)])
    assert result.pearson == pytest.approx(6 / np.sqrt(5 * 8))
    assert result.spearman == pytest.approx(4.5 / np.sqrt(5 * 4.5))  # The tie takes rank 2.5.
    assert result.rmse == pytest.approx(np.sqrt(0.5))


@pytest.mark.parametrize("pairs", [[(1, 2), (3, 4)], [(1, 3), (2, 3), (4, 3)]])
def test_a_correlation_that_means_nothing_is_not_given(pairs):
    assert (agreement(pairs).pearson, agreement(pairs).spearman) == (None, None)


@pytest.fixture
def table(tmp_path, speech, with_noise):
    lines = ["file,mos,condition", "silent.wav,1,none"]
    soundfile.write(tmp_path / "silent.wav", 0 * speech, 16000)
    for snr_db in 5, 10, 20, 25, 40, 45:
        soundfile.write(tmp_path / f"{snr_db}.wav", with_noise(speech, snr_db), 16000)
        lines.append(f"{snr_db}.wav,{1 + snr_db / 12},{snr_db // 15}")
    (tmp_path / "ratings.csv").write_text("\n".join(lines))
    return tmp_path / "ratings.csv"


def test_evaluate_reports_files_conditions_and_what_it_left_out(cli, table):
    snrs = np.array([5, 10, 20, 25, 40, 45])
    scores = np.array([voxgauge.score(table.with_name(f"{snr}.wav")).mos for snr in snrs])
    errors = scores - (1 + snrs / 12)
    report = json.loads(cli("evaluate", table, "--format=json").stdout)
    per_file, per_condition = report["per_file"], report["per_condition"]
    assert (per_file["count"], per_condition["count"]) == (6, 4)
    assert per_file["pearson"] == pytest.approx(np.corrcoef(scores, snrs)[0, 1])
    means = [errors[:2].mean(), errors[2:4].mean(), *errors[4:]]
    assert per_condition["rmse"] == pytest.approx(np.sqrt(np.mean(np.square(means))))
    assert report["unrated"] == {str(table.with_name("silent.wav")): "no_speech"}
    text = cli("evaluate", table).stdout
    assert f"{per_file['pearson']:.3f}" in text
    assert "left out (no_speech)" in text


def test_a_missing_recording_stops_the_evaluation(cli, table):
    table.with_name("20.wav").unlink()
    run = cli("evaluate", table)
    assert (run.exit_code, run.stdout) == (1, "")
    assert "20.wav: No such file" in run.stderr
