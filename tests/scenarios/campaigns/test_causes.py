"""Sensitivity indices against closed forms."""

import numpy as np
import pandas as pd
import pytest

from offing.scenarios.campaigns.causes import Causes


def indices(parameters, margins):
    return {cause["parameter"]: cause for cause in Causes(pd.DataFrame(parameters)).of(margins)}


def test_the_ishigami_function():
    x, y, z = np.random.default_rng(0).uniform(-np.pi, np.pi, (3, 20_000))
    found = indices({"x": x, "y": y, "z": z}, np.sin(x) + 7 * np.sin(y) ** 2 + 0.1 * z**4 * np.sin(x))
    assert list(found) == ["y", "x"]
    for name, exact in (("x", 0.3139), ("y", 0.4424)):
        assert found[name]["low"] - 0.005 < exact < found[name]["high"] < exact + 0.03


def test_copies_are_summed_and_a_position_is_one_factor():
    a, b, lat, lon = np.random.default_rng(1).uniform(-1, 1, (4, 50_000))
    parameters = {"size[0]": a, "size[1]": b, "position.lat": lat, "position.lon": lon}
    found = indices(parameters, a + b + 3 * lat * lon)  # variances of 2/3 and 1
    assert [found[name]["index"] for name in ("size", "position")] == pytest.approx([0.4, 0.6], abs=0.02)


@pytest.mark.parametrize("runs", [60, 1000])
def test_chance_is_seldom_taken_for_a_cause_even_with_outliers(runs):
    rng = np.random.default_rng(2)
    names = [f"p{n}.{axis}[{copy}]" for n in range(5) for axis in ("lat", "lon", "size") for copy in range(3)]
    found = [
        indices(dict(zip(names, rng.random((45, runs)), strict=True)), rng.lognormal(0, 1.5, runs))
        for _ in range(60)
    ]
    assert sum(map(len, found)) <= 5  # of 600 tries


def test_a_campaign_names_the_parameter_that_decides(sail_campaign, one_in_ten):
    done = sail_campaign(
        one_in_ten(), 2000, overrides={"weather.pressure": {"uniform": ["990 hPa", "1030 hPa"]}}
    )
    [cause] = done.summary["cases"][0]["requirements"]["clear"]["causes"]
    assert cause["parameter"] == "weather.storms.0.position.lat" and cause["index"] > 0.98
