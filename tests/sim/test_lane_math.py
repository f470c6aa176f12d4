"""The kernels' elementary functions against NumPy and SciPy."""

import numba
import numpy as np
import pytest
from pytest import approx
from scipy.stats import kstest

from offing.sim import lane_math
from offing.sim.lanes import WIDTH, integer, load, store


@numba.njit
def _apply(x, y, out):
    for row in range(len(x)):
        a, b = load(x[row]), load(y[row])
        bits = lane_math.random_bits(12_345, row, integer(b))
        store(out[0, row], lane_math.exp(a))
        store(out[1, row], lane_math.hypot(a, a))
        store(out[2, row], lane_math.sin_cos(a)[0])
        store(out[3, row], lane_math.sin_cos(a)[1])
        store(out[4, row], lane_math.atan2_degrees(b, a))
        store(out[5, row], lane_math.wrap_degrees(a))
        store(out[6, row], lane_math.running_sum(a))
        store(out[7, row], lane_math.uniform(bits))
        store(out[8, row], lane_math.gaussian(bits))


def apply(name, x, y=0):
    x, y = (np.array(a, np.float32).reshape(-1, WIDTH) for a in np.broadcast_arrays(x, y))
    names = ["exp", "hypot", "sin", "cos", "atan2", "wrap", "sum", "uniform", "gaussian"]
    out = np.empty((len(names), *x.shape), np.float32)
    _apply(x, y, out)
    return out[names.index(name)].ravel().astype(float)


def spread(low, high):
    return np.linspace(low, high, 4096).astype(np.float32).astype(float)


@pytest.mark.parametrize(
    ("name", "x", "reference", "tolerance"),
    [
        ("exp", spread(-40, 40), np.exp, {"rel": 5e-6, "abs": 0}),
        ("hypot", 10 ** spread(-9, 9), lambda x: np.hypot(x, x), {"rel": 1e-6}),
        ("sin", spread(-3, 3), lambda x: np.sin(2 * np.pi * x), {"abs": 1e-6}),
        ("cos", spread(-3, 3), lambda x: np.cos(2 * np.pi * x), {"abs": 2e-6}),
        ("wrap", spread(-1000, 1000), lambda x: x % 360, {"abs": 1e-4}),
        ("sum", spread(0, 1), lambda x: x.reshape(-1, WIDTH).cumsum(axis=1).ravel(), {"rel": 1e-6}),
    ],
)
def test_a_function_matches_numpy(name, x, reference, tolerance):
    assert apply(name, x) == approx(reference(x), **tolerance)


@pytest.mark.parametrize("size", [1e-12, 1, 1e12])
def test_atan2_matches_numpy_all_round(size):
    degrees = spread(-179.9, 179.9)
    point = size * np.exp(1j * np.radians(degrees))
    assert apply("atan2", point.real, point.imag) == approx(degrees, abs=5e-5)


def test_a_bearing_just_short_of_north_never_wraps_to_360():
    assert apply("wrap", -(10 ** spread(-20, 0))).max() < 360


@pytest.mark.parametrize(("name", "law"), [("uniform", "uniform"), ("gaussian", "norm")])
def test_random_numbers_follow_their_law_independently_in_each_stream(name, law):
    values = apply(name, 0, np.arange(WIDTH * 5000) % WIDTH)
    assert kstest(values, law).pvalue > 0.001
    streams = values.reshape(-1, WIDTH)
    assert abs(np.corrcoef(np.hstack([streams[1:], streams[:-1]]).T) - np.eye(2 * WIDTH)).max() < 0.07
