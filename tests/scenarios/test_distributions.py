import numpy as np
import pytest
from scipy import stats

from offing.scenarios.distributions import (
    Choice,
    LogUniform,
    Normal,
    Periods,
    Poisson,
    Rounded,
    Uniform,
    bounds,
)

U = (np.arange(1200) + 0.5) / 1200


@pytest.mark.parametrize(
    ("ours", "reference"),
    [
        (Uniform(2, 5), stats.uniform(2, 3)),
        (LogUniform(80, 600), stats.loguniform(80, 600)),
        (Normal.within(3, 2, 0, 100), stats.truncnorm(-1.5, 6, 3, 2)),
        (Choice((3, 1, 2)), stats.randint(1, 4)),
        (Poisson(0.2), stats.poisson(0.2)),
        (Poisson(800), stats.poisson(800)),
    ],
)
def test_quantiles_match_scipy(ours, reference):
    np.testing.assert_allclose(ours.quantile(U), reference.ppf(U), rtol=1e-9)


@pytest.mark.parametrize(
    "distribution",
    [
        Uniform(0.1, 0.3),
        LogUniform(0.1, 0.3),
        Normal.within(0, 1, -np.inf, np.inf),
        Choice((5, -1, 5)),
        Poisson(4),
        Rounded(Normal.within(3, 1, 0, 1000)),
        Periods(((0, 10), (100, 130))),
    ],
)
def test_quantiles_rise_within_finite_bounds_and_keep_their_shape(distribution):
    values = distribution.quantile(np.r_[2.0**-53, U, 1 - 2.0**-53])
    low, high = bounds(distribution)
    assert np.isfinite([low, high]).all()
    assert (np.diff(np.r_[low, values, high]) >= 0).all()
    assert distribution.quantile(U.reshape(3, -1)).shape == (3, 400)
    assert distribution.quantile(U[:0]).dtype == np.float64


def test_every_second_of_the_periods_is_equally_likely():
    seconds, counts = np.unique(Periods(((0, 10), (100, 130))).quantile(U), return_counts=True)
    assert seconds.tolist() == [*range(10), *range(100, 130)]
    assert set(counts) == {30}


def test_a_poisson_count_stops_at_a_far_quantile():
    assert Poisson(4).bounds == (0, stats.poisson(4).ppf(1 - 1e-9))


def test_a_fixed_number_bounds_itself():
    assert bounds(2.5) == (2.5, 2.5)
