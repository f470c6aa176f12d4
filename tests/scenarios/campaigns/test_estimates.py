"""Intervals against SciPy, and their coverage of known truths."""

import numpy as np
import pytest
from scipy import stats

from offing.scenarios.campaigns.estimates import (
    Evidence,
    Grouping,
    clopper_pearson,
    runs_to_show,
    weighted_sum,
)


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


@pytest.mark.parametrize(("hits", "runs"), [(0, 1), (0, 1000), (1, 10), (100, 1000), (7, 7), (3, 10**7)])
def test_a_probability_has_the_exact_interval(hits, runs):
    exact = stats.binomtest(hits, runs).proportion_ci()
    assert clopper_pearson(hits, runs) == pytest.approx((hits / runs, exact.low, exact.high), rel=1e-4)


def test_unknown_runs_count_against_but_not_in_the_lower_end():
    hits, unknown = np.arange(100) < 5, np.arange(100) >= 90
    assert Evidence().probability(hits, unknown) == (
        0.15,
        clopper_pearson(5, 100).low,
        clopper_pearson(15, 100).high,
    )


def test_a_mean_has_students_interval():
    values = np.random.default_rng(0).exponential(size=12)
    assert Evidence().mean(values)[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize(("runs", "cured", "caused"), [(50, 0.1, 0.02), (300, 0.003, 0), (1000, 0.2, 0.25)])
def test_a_paired_difference_covers_the_truth(runs, cured, caused):
    covered = []
    for u in np.random.default_rng(1).random((1500, runs)):
        always, old, new = u > 0.7, u < cured, (u >= cured) & (u < cured + caused)
        covered.append(covers(Evidence().difference(always | new, always | old), caused - cured))
    assert np.mean(covered) > 0.935


def test_pairing_narrows_a_difference_but_agreement_is_no_proof():
    hits = np.arange(1000) < 500
    _, low, high = Evidence().difference(hits, hits)
    assert -0.004 < low < 0 < high < 0.004


def test_the_share_of_a_gap_covers_the_truth():
    found = [
        Evidence().share_of_gap(u < 0.2, u < 0.5, u < 0.1)
        for u in np.random.default_rng(2).random((800, 400))
    ]
    assert 0.93 < np.mean([covers(one, 0.75) for one in found]) < 0.97
    assert np.isnan(Evidence().share_of_gap(*np.ones((3, 100), bool)).value)


def test_equal_weights_give_the_exact_poisson_interval():
    _, low, high = weighted_sum(np.full(7, 1e-6), 7e-12)
    assert (low, high) == pytest.approx((stats.chi2.ppf(0.025, 14) / 2e6, stats.chi2.ppf(0.975, 16) / 2e6))


def test_resampled_years_cover_the_climate_where_independent_runs_would_not():
    rng, by_years, by_runs = np.random.default_rng(3), [], []
    for _ in range(600):
        years = rng.integers(10, size=5000)
        hits = rng.random(5000) < rng.beta(6, 54, 10)[years]
        by_years.append(covers(Evidence([Grouping(years, np.arange(5000))]).probability(hits), 0.1))
        by_runs.append(covers(Evidence().probability(hits), 0.1))
    assert np.mean(by_years) > 0.93 and np.mean(by_runs) < 0.6


def test_many_runs_on_few_days_cannot_show_a_small_risk():
    days = np.arange(100_000) % 50
    found = Evidence([Grouping(days // 5, days)]).probability(np.zeros(100_000, bool))
    assert found == pytest.approx((0, 0, 1 - 0.025 ** (1 / 50)))


def test_the_runs_that_would_show_a_limit():
    assert runs_to_show(0, 0.01) == pytest.approx(np.log(0.025) / np.log(0.99), rel=0.025)
    assert runs_to_show(0.02, 0.01) is None
