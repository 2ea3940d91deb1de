import numpy as np
import pytest
from scipy import stats
from sklearn.metrics.pairwise import rbf_kernel

import voxgauge
from voxgauge.evaluation.ratings import read_ratings
from voxgauge.models.file import encode_model
from voxgauge.training.augmented import regressors
from voxgauge.training.augmented.predistortion import fit_predistortion, predistort
from voxgauge.training.augmented.trainer import AugmentedTrainer
from voxgauge.training.from_ratings import windows_of


@pytest.fixture(scope="module")
def columns():
    """Two humps, a long tail, mostly zero, and constant."""
    rng = np.random.default_rng(0)
    humps = rng.normal(np.where(rng.random(2000) < 0.3, -40, 25), 4)
    rare = np.where(rng.random(2000) < 0.03, rng.exponential(1e7, 2000), 0)
    return np.c_[humps, rng.lognormal(0, 0.7, 2000), rare, np.full(2000, 40)].astype(np.float32)


@pytest.mark.parametrize(("target", "law"), [("uniform", "uniform"), ("gaussian", "norm")])
def test_features_take_the_target_distribution(columns, target, law):
    entries = fit_predistortion(columns, range(4), target)
    mapped = predistort(entries, columns)
    assert max(stats.kstest(mapped[:, i], law).statistic for i in (0, 1)) < 0.04
    weights, means, deviations = entries["predistortion.mixtures"].transpose(1, 0, 2)
    cdf = np.sum(weights * stats.norm.cdf(columns[..., None], means, deviations), axis=-1)
    expected = cdf if target == "uniform" else stats.norm.ppf(np.clip(cdf, 1e-6, 1 - 1e-6))
    np.testing.assert_allclose(mapped, expected, atol=0.02 if target == "gaussian" else 1e-5)


@pytest.mark.parametrize(("target", "middle"), [("uniform", 0.5), ("gaussian", 0), ("minmax", 0.5)])
def test_constant_and_mostly_zero_features_stay_usable(columns, target, middle):
    entries = fit_predistortion(columns, range(4), target)
    probes = predistort(entries, np.array([[0, 0, 0, 40], [0, 0, 1e7, 0], [1e9, 1e9, 1e12, 1e6]]))
    assert np.abs(probes).max() < 4.8
    assert probes[0, 2] < probes[1, 2] < probes[2, 2]
    np.testing.assert_allclose(probes[:, 3], middle, atol=1e-6)


def test_min_max_spans_zero_to_one(columns):
    expected = (columns[:, :3] - columns[:, :3].min(axis=0)) / np.ptp(columns[:, :3], axis=0)
    np.testing.assert_allclose(
        predistort(fit_predistortion(columns, range(3), "minmax"), columns), expected, atol=1e-6
    )


def in_numpy(kind, e, x):
    """The MOS, and the variance that the weights' uncertainty adds."""
    if kind == "network":
        x = np.tanh(x @ e["regressor.hidden_weights"] + e["regressor.hidden_bias"])
    elif kind != "linear":
        x = rbf_kernel(x, e["regressor.centres"], e["regressor.gamma"])
    covariance = np.reshape(
        e.get("regressor.covariance", np.zeros(x.shape[1] ** 2)), (x.shape[1], -1)
    )
    return x @ e["regressor.weights"] + e["regressor.bias"], np.sum(x @ covariance * x, axis=1)


@pytest.mark.parametrize("kind", ["linear", "network", "rvm", "xnv"])
def test_the_core_evaluates_each_regressor_as_numpy_does(listening_test, kind):
    ratings = read_ratings(listening_test)
    trainer = AugmentedTrainer(regressor=kind, predistortion="minmax")
    rows = trainer.analyse([windows_of(rating.file)[0] for rating in ratings])
    entries = trainer.train(rows[::2], [rating.mos for rating in ratings[::2]])
    model = voxgauge.Model(encode_model("augmented", entries | {"deviation": 0.1}, None))
    mos, variance = in_numpy(kind, entries, predistort(entries, np.array(rows)))
    for i in 9, 12, 15:
        result = voxgauge.score(ratings[i].file, model=model)
        assert result.mos == pytest.approx(mos[i], abs=2e-3)
        assert result.interval[1] == pytest.approx(
            min(5, mos[i] + 1.645 * np.sqrt(variance[i] + 0.01)), abs=5e-3
        )


def curved(count, seed):
    x = np.random.default_rng(seed).random((count, 3))
    return x, 3 + np.tanh(10 * (x[:, 0] - 0.4)) + x[:, 1]


def error(kind, entries):
    x, y = curved(500, 9)
    return np.std(in_numpy(kind, entries, x)[0] - y)


def test_the_nonlinear_regressors_learn_a_curve():
    x, y = curved(3000, 0)
    linear = error("linear", regressors.fit_linear(x, y))
    rvm = regressors.fit_rvm(x[:200], y[:200], 0)
    assert error("network", regressors.fit_network(x, y, 5, 0)) < 0.7 * linear
    assert error("rvm", rvm) < 0.7 * linear
    assert error("xnv", regressors.fit_xnv(x[:200], y[:200], x[200:600], 0)) < 0.7 * linear


def test_the_rvm_is_sparse():
    x, y = curved(200, 0)
    noisy = y + np.random.default_rng(1).normal(0, 0.2, 200)
    assert len(regressors.fit_rvm(x, noisy, 0)["regressor.weights"]) < 50


def test_unrated_recordings_help_xnv():
    """Sixty noisy features share three causes, which twenty ratings are too few to find."""

    def gain(seed):
        rng = np.random.default_rng(seed)
        causes, y = curved(900, seed)
        x = causes @ rng.normal(size=(3, 60)) + rng.normal(0, 0.3, (900, 60))
        fits = (regressors.fit_xnv(x[:20], y[:20], more, 0) for more in (x[:0], x[20:600]))
        alone, helped = (np.std(in_numpy("xnv", fit, x[600:])[0] - y[600:]) for fit in fits)
        return alone / helped

    assert np.median([gain(seed) for seed in range(7)]) > 1
