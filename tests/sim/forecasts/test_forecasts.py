"""The bundled forecasters, the rule that extends a forecast, and scores."""

import numpy as np
import pytest
from pytest import approx

from offing.agents import Agent, Order
from offing.forecasters import Forecaster
from offing.scenarios import open_scenario
from offing.sim.engine import Engine

SYSTEM = {
    "position": (3000, 9000),
    "core_radius": "3 km",
    "influence_radius": "20 km",
    "core_visibility": "1 km",
}
STORM = SYSTEM | {
    "peak_wind": "30 kn",
    "onset": "-1 h",
    "lifetime": "6 h",
    "motion": {"speed": "5 kn", "toward": 250},
}
LIVELY = {
    "variability": 1,
    "wind": {"speed": "8 m/s", "from": 355},
    "current": {"speed": "1 kn", "toward": 0},
}
STORMY = LIVELY | {"storms": [STORM], "fog": [SYSTEM | {"position": (-9000, 0)}]}
NORTH = {"route": [(0, 0), (0, 90_000)], "drones": {"bearings": [90]}}


@pytest.fixture
def outlooks(scenario_file):
    """What agents are shown at the start, in so many worlds."""

    def collect(forecasters, weather, worlds=1, ship=None, plugins=()):
        seen = []

        class Reader(Agent):
            name = "reader"

            def act(self, view):
                seen.append(view.forecast)
                return Order()

        path = scenario_file({"agent": "reader", "forecasters": forecasters} | (ship or {}), weather)
        compiled = open_scenario(path, plugins=[Reader, *plugins])
        Engine(compiled.setup, compiled.draw(np.arange(worlds)).worlds).start()
        return seen

    return collect


def test_none_gives_nothing_and_says_so(outlooks, sail):
    sample = outlooks(["none"], LIVELY)[0].sample("visibility", [0, 900], 0, 0)
    assert np.isnan(sample.value).all() and sample.extended.all()
    result = sail({"forecasters": ["none"]})
    assert result.forecasts.empty and result.scores.empty


def test_persistence_repeats_the_last_delivered_reading(sail):
    result = sail(NORTH | {"forecasters": ["persistence"], "sensors": {"latency": "5 min"}}, STORMY)
    readings = result.readings.dropna(subset="visibility_m")
    joined = result.forecasts.merge(readings, left_on=["site", "issued"], right_on=["site", "delivered"])
    assert len(joined) == len(result.forecasts) > 100
    assert (joined["visibility_m_x"] == joined["visibility_m_y"]).all()
    assert result.scores["skill"].to_numpy() == approx(0, abs=1e-6)


@pytest.mark.parametrize("forecaster", ["oracle", "nwp:error=0", "nwp:error=0,members=3"])
def test_a_perfect_forecast_is_the_truth(sail, forecaster):
    result = sail(NORTH | {"forecasters": [forecaster]}, STORMY)
    points = np.random.default_rng(0).uniform([3600, -0.3, -0.3], [40_000, 0.3, 0.3], (500, 3)).T
    for name in ("visibility", "wind_speed", "wave_height", "current_speed", "pressure"):
        sample = result.forecast(forecaster, 3600).sample(name, *points)
        assert sample.value == approx(result.weather.at(*points)[name], rel=2e-3, abs=0.01)
        assert not sample.extended.any()
    assert result.scores["skill"].min() > 0.99


def test_nwp_runs_start_on_utc_cycles_and_arrive_late(sail):
    label = "nwp:cycle=3h,latency=100min,horizon=12h"
    result = sail({"forecasters": [label]}, LIVELY, start="2021-03-20T13:00:00Z", duration="4 h")
    hours = [result.forecast(label, minutes * 60).issued / 3600 for minutes in (0, 35, 40, 215, 220)]
    assert hours == [-4, -4, -1, -1, 2]
    sample = result.forecast(label, 0).sample("visibility", np.array([7, 8, 9]) * 3600, 0, 0)
    assert sample.extended.tolist() == [False, False, True] and sample.value[1] == sample.value[2]


def test_nwp_errors_grow_with_lead_and_scale_and_the_ensemble_spreads_as_much(outlooks):
    leads = np.array([0, 6, 24, 72]) * 3600

    def winds(label):
        return np.array([o.sample("wind_speed", leads, 0, 0).members for o in outlooks([label], LIVELY, 150)])

    truth = winds("oracle")[..., 0]
    usual, small = (np.std(winds(label)[..., 0] - truth, axis=0) for label in ("nwp", "nwp:error=0.3"))
    assert (np.diff(usual) > 0).all() and (small < 0.7 * usual).all()
    ensemble = winds("nwp:members=8")
    spread = np.sqrt(ensemble.var(axis=-1, ddof=1).mean(axis=0))
    assert spread == approx(np.std(ensemble.mean(axis=-1) - truth, axis=0), rel=0.35)


def test_nwp_misses_distant_systems_more_often_than_near_ones(outlooks):
    def missed(hours):
        wide = {
            "core_radius": "500 km",
            "influence_radius": "600 km",
            "onset": f"{hours} h",
            "lifetime": "40 h",
        }
        seen = outlooks(["nwp"], {"fog": [SYSTEM | wide]}, 200)
        return np.mean([o.sample("visibility", (hours + 20) * 3600, 0, 0).value > 10_000 for o in seen])

    assert missed(0) < 0.08 and 0.1 < missed(30) < 0.45


@pytest.mark.parametrize("forecaster", ["oracle", "nwp"])
def test_beyond_replayed_data_a_forecast_is_extended_and_flagged(outlooks, netcdf, forecaster):
    grid = netcdf(eastward_wind=lambda hours, lat, lon: 10 + lat, northward_wind=0)
    sample = outlooks([forecaster], {"replay": grid})[0].sample("wind_speed", [1800, 1800, 9e4], [0, 5, 0], 0)
    assert sample.extended.tolist() == [False, True, True]
    assert sample.value == approx([10, 11, 10], abs=0.6 if forecaster == "oracle" else 4)


class Table(Forecaster):
    name, gives, leads = "table", ("visibility", "wind_from"), (600.0, 1200.0)

    def predict(self, readings):
        return {"visibility": [[1000, 2000], [5000, 5000]], "wind_from": [[350, 20], [0, 0]]}


def test_a_site_forecast_is_extended_from_its_nearest_site_and_lead(outlooks):
    ship = {"stations": [{"name": "buoy", "position": {"lat": 1, "lon": 0}}]}
    outlook = outlooks(["table", "oracle"], {"pressure": "990 hPa"}, ship=ship, plugins=[Table])[0]
    sample = outlook.sample("visibility", [600, 900, 5000, 900, 900, 900], [0, 0, 0, 0.4, 0.6, 1], 0)
    assert sample.value.tolist() == [1000, 1500, 2000, 1500, 5000, 5000]
    assert sample.extended.tolist() == [False, False, True, True, True, False]
    assert outlook.sample("wind_from", 900, 0, 0).value == approx(5)
    assert outlook.sample("pressure", 900, 0, 0).value == approx(99_000)


def test_scores_are_those_of_the_forecast_table_against_the_truth(sail):
    result = sail(NORTH | {"forecasters": ["persistence", "nwp:members=3"]}, STORMY, duration="4 h")
    table = result.forecasts
    at_ship = table.query("site == 'ship'").merge(result.track, left_on="valid", right_on="time")
    assert at_ship["true_visibility_m"].to_numpy() == approx(at_ship["visibility_m_y"].to_numpy(), rel=1e-4)
    assert len(result.scores) == 4 * (3 + 6)
    for score in result.scores.itertuples():
        rows = table[(table["forecaster"] == score.forecaster) & (table["lead_s"] == score.lead_s)]
        error = (rows[score.variable].astype(float) - rows[f"true_{score.variable}"]).dropna()
        error = (error + 180) % 360 - 180 if score.variable.endswith("_deg") else error
        expected = len(error), error.mean(), error.abs().mean(), (error**2).mean() ** 0.5
        assert (score.count, score.bias, score.mae, score.rmse) == approx(expected, rel=1e-4)


def test_skill_is_against_persistence(sail):
    scores = sail({"forecasters": ["persistence", "nwp"]}, STORMY, duration="4 h").scores
    seen = scores.query("variable == 'visibility_m'").pivot(index="lead_s", columns="forecaster")
    assert seen["skill", "nwp"].tolist() == approx(
        (1 - seen["rmse", "nwp"] / seen["rmse", "persistence"]).tolist()
    )
