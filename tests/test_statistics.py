import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from voxgauge.evaluation.mapping import fit_monotone_cubic
from voxgauge.evaluation.statistics import (
    agreement,
    correlation_interval,
    mos_interval,
    paired_gain,
    significance,
)


def sample(count, noise, seed=0):
    rng = np.random.default_rng(seed)
    ratings = np.linspace(1, 5, count)
    return ratings + noise * rng.standard_normal(count), ratings


def test_figures_match_worked_values():
    a = agreement(
        np.array([1.0, 2, 3, 4]),
        np.array([1.0, 3, 3.3, 5]),
        np.array([0.1, 0.4, 0.4, 0.2]),
        fitted=1,
    )
    assert a.spearman == pytest.approx(1)
    assert a.rmse == pytest.approx(np.sqrt(2.09 / 3))
    assert a.rmse_star == pytest.approx(np.sqrt((0.6**2 + 0.8**2) / 3))
    assert a.outlier_ratio == 0.5
    assert a.outlier_interval == pytest.approx((0.01, 0.99))
    assert list(a.error_shares.values()) == [0.25, 0.5, 0.5, 0.5, 1]
    # From a table of chi-squared with 3 degrees of freedom.
    assert a.rmse_interval == pytest.approx(np.sqrt(2.09 / np.array([9.348, 0.2158])), rel=1e-3)


def test_correlations_match_scipy():
    scores, ratings = sample(80, 0.7)
    a, expected = agreement(scores.round(), ratings), stats.pearsonr(scores.round(), ratings)
    assert a.pearson == pytest.approx(expected.statistic)
    assert a.pearson_interval == pytest.approx(expected.confidence_interval(), abs=1e-4)
    assert a.spearman == pytest.approx(
        np.corrcoef(stats.rankdata(scores.round()), stats.rankdata(ratings))[0, 1]
    )


def test_the_thesis_worked_example():
    assert correlation_interval(0.919, 332) == pytest.approx((0.900, 0.934), abs=6e-4)


def test_few_votes_take_students_t():
    assert mos_interval(np.array([1, 1]), np.array([24, 100])) == pytest.approx(
        [2.069 / 24**0.5, 0.196], abs=1e-3
    )


@pytest.mark.parametrize("ratings", [[2, 4], [3, 3, 3]])
def test_a_correlation_that_means_nothing_is_not_given(ratings):
    a = agreement(np.arange(len(ratings), dtype=float), np.array(ratings, float))
    assert (a.pearson, a.pearson_interval, a.spearman, a.rmse_star) == (None,) * 4


def test_significance_matches_scipy():
    a, b = (
        agreement(*sample(60, noise, seed), np.full(60, 0.4))
        for seed, noise in enumerate((0.4, 0.6))
    )
    p = significance(a, b)
    z = (np.arctanh(a.pearson) - np.arctanh(b.pearson)) / np.sqrt(2 / 57)
    outliers = [[round(60 * x.outlier_ratio), round(60 * (1 - x.outlier_ratio))] for x in (a, b)]
    assert p.pearson == pytest.approx(2 * stats.norm.sf(z))
    assert p.rmse == pytest.approx(2 * stats.f.sf((b.rmse / a.rmse) ** 2, 60, 60))
    assert p.outlier_ratio == pytest.approx(
        stats.chi2_contingency(outliers, correction=False).pvalue
    )
    assert p.rmse == pytest.approx(significance(b, a).rmse)
    assert significance(a, a).pearson == 1


def test_the_paired_bootstrap_matches_scipy():
    (first, ratings), (second, _) = sample(100, 0.5), sample(100, 0.9, 1)

    def gain(a, b, y, axis):
        return stats.pearsonr(a, y, axis=axis).statistic - stats.pearsonr(b, y, axis=axis).statistic

    expected = stats.bootstrap(
        (first, second, ratings), gain, paired=True, method="percentile", random_state=0
    )
    assert paired_gain(first, second, ratings, np.arange(100)) == pytest.approx(
        expected.confidence_interval, abs=0.006
    )


def test_a_rising_cubic_is_recovered():
    x = np.linspace(1, 5, 30)
    y = 3 + 0.2 * (x - 3) ** 3 + 0.1 * x
    np.testing.assert_allclose(fit_monotone_cubic(x, y)(x), y, atol=1e-9)


def test_a_wavy_fit_gives_way_to_the_best_monotonic_one():
    x = np.linspace(0, 1, 50)
    y = x + 0.4 * np.sin(2 * np.pi * x)
    slopes = optimize.LinearConstraint(np.c_[3 * x**2, 2 * x, x**0, 0 * x], lb=0)
    best = optimize.minimize(
        lambda c: np.sum((np.polyval(c, x) - y) ** 2), np.zeros(4), constraints=slopes, tol=1e-12
    )
    assert np.diff(np.polyval(np.polyfit(x, y, 3), x)).min() < 0
    assert np.sum((fit_monotone_cubic(x, y)(x) - y) ** 2) == pytest.approx(best.fun, rel=2e-3)


@given(st.lists(st.tuples(st.floats(1, 5), st.floats(1, 5)), min_size=5, max_size=40))
def test_the_mapping_never_falls(points):
    mapping = fit_monotone_cubic(*np.transpose(points))
    values = mapping(np.linspace(0, 6, 2001))
    assert np.diff(values).min() >= -1e-9 * max(1, np.abs(values).max())
