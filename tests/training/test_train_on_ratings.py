from dataclasses import replace

import numpy as np
import pytest
import soundfile

import voxgauge
from voxgauge.evaluation.ratings import read_ratings
from voxgauge.training.augmented import trainer as augmented
from voxgauge.training.from_ratings import folds_of, train_on_ratings


@pytest.mark.parametrize(
    "options",
    [
        "--method=neural --scale=narrowband",
        "--method=p563",
        "--method=anique",
        "--method=augmented --predistortion=minmax",
        "--method=augmented --regressor=xnv --predistortion=minmax --unrated={folder}",
        "--method=hmm --states=4 --components=2",
        "--method=hmm --paper --states=2 --components=2",
    ],
)
def test_every_method_learns_a_users_ratings(cli, listening_test, tmp_path, options):
    arguments = [word.format(folder=listening_test.parent) for word in options.split()]
    run = cli(
        "train", listening_test, *arguments, "--folds=2", "--jobs=1", "-o", tmp_path / "m.vgm"
    )
    assert "in 2 folds by condition" in run.stdout
    model = voxgauge.Model(tmp_path / "m.vgm")
    assert model.scales == ("narrowband",)
    errors = [voxgauge.score(r.file, model=model).mos - r.mos for r in read_ratings(listening_test)]
    assert np.sqrt(np.mean(np.square(errors))) < 0.5  # The ratings' own spread is 0.86.
    assert (
        "narrowband"
        in cli("score", read_ratings(listening_test)[0].file, "--model", tmp_path / "m.vgm").stdout
    )


@pytest.mark.parametrize("grouping", ["speaker", "condition", "file"])
def test_no_group_is_on_both_sides_of_a_fold(listening_test, grouping):
    ratings = read_ratings(listening_test)
    folds = list(folds_of(ratings, grouping, 5))
    assert sorted(i for _, test in folds for i in test) == list(range(24))
    for sides in folds:
        train, test = ({getattr(ratings[i], grouping) for i in side} for side in sides)
        assert not train & test


def test_nothing_is_fitted_on_a_held_out_fold(listening_test, tmp_path, speech, monkeypatch):
    """Speaker b's ratings and most of b's audio change. Scores of the rest of b must not."""
    monkeypatch.setattr(augmented, "USABLE_FEATURES", augmented.USABLE_FEATURES[::10])
    ratings = read_ratings(listening_test)
    changed = list(ratings)
    for i in range(1, 24, 2):
        changed[i] = replace(ratings[i], mos=6 - ratings[i].mos)
        if i > 8:
            soundfile.write(tmp_path / f"{i}.wav", np.clip(speech * i, -1, 1), 16000)
            changed[i] = replace(changed[i], file=tmp_path / f"{i}.wav")
    before, after = (
        train_on_ratings(augmented.AugmentedTrainer(), r, "speaker", 2)[1].scores[0]
        for r in (ratings, changed)
    )
    assert before[1:8:2].tolist() == after[1:8:2].tolist()
    assert before[0:8:2].tolist() != after[0:8:2].tolist()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--cross-validate=dataset", "no 'dataset' column"),
        ("--method=p563 --states=4", "--states does not apply to p563"),
        ("--clips=9", "--clips does not apply to neural trained on ratings"),
        ("--method=hmm --scale=wideband", "its scale is narrowband"),
    ],
)
def test_what_cannot_work_is_refused(cli, listening_test, tmp_path, options, words):
    assert words in cli("train", listening_test, *options.split(), "-o", tmp_path / "m.vgm").stderr


def test_the_shipped_models_figures_stand_beside_the_new(cli, listening_test, tmp_path):
    table = tmp_path / "t.csv"
    table.write_text(
        listening_test.read_text().replace("file,mos,condition", "take,opinion,system")
    )
    columns = "--file-column=take", "--mos-column=opinion", "--condition-column=system"
    options = "--method=p563", "--folds=2", "--jobs=1", "--audio", listening_test.parent
    run = cli("train", table, *columns, *options, "-o", tmp_path / "m.vgm")
    assert "opinion" in run.stderr
    assert "p563, in 2 folds by condition" in run.stdout
    shipped = cli("evaluate", listening_test, "--method=p563").stdout
    name = voxgauge.Model.shipped("p563").id
    figures = next(line for line in shipped.splitlines() if "per file" in line.lower()).split()
    assert name in run.stdout
    assert figures in [line.split() for line in run.stdout.splitlines()]


@pytest.mark.parametrize("name", ["ratings.csv", "a4.wav"])
def test_the_model_cannot_replace_the_table_or_a_rated_file(cli, listening_test, name):
    output = listening_test.with_name(name)
    before = output.read_bytes()
    assert "is an input" in cli("train", listening_test, "-o", output, "--overwrite").stderr
    assert output.read_bytes() == before
