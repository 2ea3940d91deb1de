import numpy as np
import pytest

import voxgauge
from voxgauge.evaluation.ratings import read_ratings


@pytest.fixture
def rescaled(listening_test, tmp_path):
    def write(rating_of):
        rows = [f"{r.file},{rating_of(r)}" for r in read_ratings(listening_test)]
        (tmp_path / "mine.csv").write_text("\n".join(["file,mos", *rows]))
        return tmp_path / "mine.csv"

    return write


@pytest.mark.parametrize("method", ["neural", "p563"])
def test_a_calibrated_model_scores_on_the_users_scale(cli, rescaled, tmp_path, speech, method):
    def wanted(file):
        return 5 + 5 * (voxgauge.score(file, method=method).mos - 1) ** 2

    table, path = rescaled(lambda r: wanted(r.file)), tmp_path / "mine.vgm"
    assert cli("calibrate", table, "--method", method, "--range", 0, 100, "-o", path).exit_code == 0
    model = voxgauge.Model(path)
    assert (model.method, model.scales) == (method, ("calibrated",))
    assert model.id != f"{method}-1"
    for rating in read_ratings(table, limits=(0, 100))[::5]:
        result = voxgauge.score(rating.file, model=model)
        assert result.mos == pytest.approx(wanted(rating.file), abs=0.05)
        assert result.interval[0] < result.windows[0].mos < result.interval[1]
    assert result.mos < voxgauge.score(speech, 16000, model=model).mos <= 100
    assert voxgauge.score(np.zeros(9000), 8000, model=model).mos is None
    assert (
        "already calibrated"
        in cli("calibrate", table, "--model", path, "--range", 0, 100, "-o", tmp_path / "b").stderr
    )


@pytest.mark.parametrize(
    ("rating_of", "words"),
    [(lambda r: 6 - r.mos, "do not rise"), (lambda r: 20 * r.mos, "outside the scale")],
)
def test_ratings_that_cannot_be_fitted_are_refused(cli, rescaled, tmp_path, rating_of, words):
    assert words in cli("calibrate", rescaled(rating_of), "-o", tmp_path / "m.vgm").stderr
    assert not (tmp_path / "m.vgm").exists()
