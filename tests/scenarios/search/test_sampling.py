"""The samplers on margins whose risk is known, with no engine."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, ndtri

from offing.scenarios.search.hunt import hunt
from offing.scenarios.search.rare import sample_rare
from offing.scenarios.search.subset import subset_simulation
from offing.scenarios.search.tilt import Tilt

TRUTH = 1e-5
HALF = -ndtri(TRUTH / 2)


def disc(z, centre, share):
    """Flat far away, as visibility is."""
    distance = np.hypot(*(ndtr(z) - centre).T) - np.sqrt(share * TRUTH / np.pi)
    return np.float32(1 - np.exp(-distance / 0.01)).astype(float)


def sailing(margin, dimensions, rng, sailed):
    def sail(z):
        z = rng.standard_normal((z, dimensions)) if isinstance(z, int) else z
        sailed.append(margin(z))
        return z, sailed[-1]

    return sail


def in_columns(margin):
    """A margin that has parts gives a list of them."""

    def columns(z):
        parts = margin(z)
        return np.column_stack([np.min(parts, axis=0), *parts] if isinstance(parts, list) else [parts])

    return columns


# Dimensions, and the margin.
PROBLEMS = {
    "both tails": (20, lambda z: HALF - abs(z[:, 0])),
    "a steep cause behind a gentle one": (5, lambda z: np.minimum(HALF - z[:, 0], 2.5 * (HALF - z[:, 1]))),
    "two discs": (6, lambda z: np.minimum(disc(z[:, :2], (0.4, 0.7), 0.5), disc(z[:, :2], (0.8, 0.1), 0.5))),
    "a tail that gives no warning": (6, lambda z: np.where(z[:, 1] > HALF, -1, HALF - z[:, 0])),
    "a disc hidden by another part": (4, lambda z: [HALF - z[:, 2], 1e4 * disc(z[:, :2], (0.4, 0.7), 0.5)]),
    "a narrow hollow beside a wide one": (
        1,
        lambda z: ((abs(ndtr(z) - [0.3, 0.8]) - TRUTH / 4) * [1, 30]).min(1),
    ),
    "a thin diagonal": (8, lambda z: abs(ndtr(z[:, 0]) - ndtr(z[:, 1])) - TRUTH / 2),
    "a sum": (10, lambda z: -ndtri(TRUTH) - z.sum(axis=1) / 10**0.5),
    "any of four copies": (
        40,
        lambda z: np.min([disc(z[:, n : n + 2], (0.4, 0.7), 0.25) for n in (0, 2, 4, 6)], 0),
    ),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_importance_sampling_finds_every_region(name):
    (dimensions, margin), estimates = PROBLEMS[name], []
    level = Tilt.level(dimensions, [np.arange(8).reshape(4, 2)] * ("copies" in name))
    for rng in map(np.random.default_rng, range(100, 105)):
        sampling = sample_rare(sailing(in_columns(margin), dimensions, rng, sailed := []), level, 10_000, rng)
        assert len(sampling.shares) == 10_000
        estimates.append(sampling.shares @ (np.vstack(sailed)[:, 0] < 0))
    assert sum(estimate == pytest.approx(TRUTH, rel=0.15) for estimate in estimates) >= 4


def test_a_tilts_weights_undo_it():
    rng = np.random.default_rng(0)
    points = rng.standard_normal((300, 7)) * [1, 0.5, 1, 1, 1, 1, 0.6] + [1, 0, 0, 0, 0, 0, -1]
    points[:, 0] += 0.5 * points[:, 1]
    tilt = Tilt.level(7, [np.arange(6).reshape(3, 2)]).refitted(points, np.ones(300), rng).probing()
    z = tilt.sample(200_000, rng)
    weights = np.exp(-tilt.log_ratio(z))
    assert z[:, 6].mean() < -0.7 and weights.mean() == pytest.approx(1, abs=0.02)
    assert np.average(z, axis=0, weights=weights) == pytest.approx(0, abs=0.03)
    assert np.cov(z.T, aweights=weights) == pytest.approx(np.eye(7), abs=0.05)


@pytest.mark.parametrize("hidden", [False, True])
def test_subset_simulation_is_right_on_average(hidden):
    def margin(z):
        margins = -ndtri(1e-4) - z.sum(axis=1) / 30**0.5
        return np.where(hidden & (margins > 2.3), np.inf, margins)  # as where `when` seldom holds

    estimates = []
    for rng in map(np.random.default_rng, range(30)):
        sail = sailing(margin, 30, rng, sailed := [])
        chains = subset_simulation(sail, *sail(1000), 7000, rng)
        assert len(chains.shares) == 8000
        estimates.append(chains.shares @ (np.hstack(sailed) < 0))
    assert np.mean(estimates) == pytest.approx(1e-4, rel=0.2)


@pytest.mark.parametrize("name", PROBLEMS)
def test_a_hunt_needs_a_fiftieth_of_the_runs_of_random_sampling(name):
    dimensions, margin = PROBLEMS[name]
    for rng in map(np.random.default_rng, range(5)):
        assert hunt(lambda z: {"it": in_columns(margin)(z)}, ["it"], dimensions, 2000, rng)["it"]


AWKWARD = [
    lambda m, rng: m,
    lambda m, rng: np.round(m),
    lambda m, rng: np.where(m < 0, -0.5, 0.5),
    lambda m, rng: np.where(m > 1.5, np.inf, m),
    lambda m, rng: np.where(m < 0, -np.inf, m),
    lambda m, rng: m + rng.normal(0, 1, m.shape),
    lambda m, rng: np.full_like(m, np.inf),
    lambda m, rng: np.maximum(m, 0),
]


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 2**32))
def test_any_margins_give_finite_weights_from_exactly_the_runs_allowed(seed):
    rng = np.random.default_rng(seed)
    dimensions, runs = int(rng.choice([1, 2, 6, 30])), int(rng.integers(1000, 2500))
    directions = rng.normal(size=(dimensions, 3)) * (rng.random((dimensions, 3)) < 0.5)
    distances, spoil, parts = rng.uniform(0, 9, 3), rng.choice(AWKWARD), rng.integers(1, 4)
    margin = in_columns(lambda z: list(spoil(distances - z @ directions, rng).T[:parts]))
    level = Tilt.level(dimensions, [np.arange(6).reshape(3, 2)] * (dimensions >= 6))
    sampling = sample_rare(sailing(margin, dimensions, rng, sailed := []), level, runs, rng)
    assert {len(np.vstack(sailed)), *map(len, sampling[1:4])} == {runs} and min(map(len, sailed)) > 0
    assert np.isfinite(sampling.shares).all() and not sampling.shares[sampling.lineages < 0].any()
    assert max(hunt(lambda z: {"it": margin(z)}, ["it"], dimensions, 300, rng)["it"], default=0) < 300
