"""Generated weather against the formulas that define it."""

import math

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod
from pytest import approx

WGS84 = Geod(ellps="WGS84")
SYSTEM = {"position": (0, 0), "core_radius": "5 km", "influence_radius": "20 km", "core_visibility": "1 km"}
STORM = SYSTEM | {"peak_wind": "20 m/s"}


@pytest.fixture
def weather(simulate):
    return lambda start="2021-03-20T12:00:00Z", **keys: simulate(weather=keys, start=start).weather


def visibility(distance, strength=1, clear=20_000, core=1000):
    attenuation = np.exp(-np.maximum(distance - 5000, 0) * math.log(20) / 15_000)
    return clear - (clear - core) * strength * attenuation


def around(lat, lon, bearing, distance):
    lon, lat, _ = WGS84.fwd(*(np.array(a, float) for a in np.broadcast_arrays(lon, lat, bearing, distance)))
    return lat, lon


@pytest.mark.parametrize("kind", ["storms", "fog"])
@pytest.mark.parametrize("centre", [(0, 0), (33, -76), (-50, 179.99), (80, -180), (90, 0)])
def test_visibility_recovers_exponentially_outside_the_core(weather, kind, centre):
    sky = weather(**{kind: [SYSTEM | {"position": {"lat": centre[0], "lon": centre[1]}}]})
    distance = np.linspace(0, 120_000, 500)
    seen = sky.at(0, *around(*centre, np.arange(500) * 37, distance))["visibility"]
    assert seen == approx(visibility(distance), rel=5e-4)


def test_a_life_cycle_is_a_parabola_and_a_steady_system_starts_at_its_onset(weather):
    time = np.arange(-3600, 14_400, 300)
    age = np.clip((time - 1800) / 7200, 0, 1)
    mortal = weather(storms=[STORM | {"onset": "30 min", "lifetime": "2 h"}]).at(time, 0, 0)
    steady = weather(fog=[SYSTEM | {"onset": "30 min"}]).at(time, 0, 0)
    assert mortal["visibility"] == approx(visibility(0, 4 * age * (1 - age)), rel=1e-5)
    assert steady["visibility"] == approx(visibility(0, time >= 1800), rel=1e-5)


@pytest.mark.parametrize(("lat", "lon", "toward"), [(0, 0, 0), (45, 179.5, 70), (-70, 10, 200), (89.5, 0, 0)])
def test_a_system_moves_along_a_geodesic_from_its_position_at_onset(weather, lat, lon, toward):
    motion = {"speed": "10 m/s", "toward": toward}
    sky = weather(fog=[SYSTEM | {"position": {"lat": lat, "lon": lon}, "onset": "-1 h", "motion": motion}])
    beside = around(*around(lat, lon, toward, 10 * 5 * 3600), np.arange(0, 360, 45), 10_000)
    assert sky.at(4 * 3600, *beside)["visibility"] == approx(visibility(10_000), rel=5e-3)


def test_overlapping_extinctions_add(weather, position):
    sky = weather(
        storms=[STORM], fog=[SYSTEM | {"position": (0, 12_000), "core_visibility": "300 m", "count": 2}]
    )
    north = np.arange(-10_000, 30_000, 1000)
    extinction = 1 / visibility(abs(north)) + 2 / visibility(abs(north - 12_000), core=300) - 2 / 20_000
    assert sky.at(0, *around(0, 0, 0, north))["visibility"] == approx(1 / extinction, rel=5e-4)


@pytest.mark.parametrize("variability", [0, 1])
def test_a_storm_never_improves_the_night(weather, variability):
    keys = {"clear_visibility": "12 mi", "night_visibility": "2.8 mi", "variability": variability}
    time = np.arange(0, 86_400, 600)
    clear = weather(**keys).at(time, 0, 0)["visibility"]
    stormy = weather(**keys, storms=[STORM | {"core_visibility": "3 mi"}]).at(time, 0, 0)["visibility"]
    assert stormy == approx(np.minimum(clear, 3 * 1609.344), rel=1e-5)
    assert (stormy <= clear).all()


@pytest.mark.parametrize(("lat", "turn"), [(40, -90), (-40, 90)])
def test_wind_is_cyclonic_in_each_hemisphere_and_peaks_as_stated(weather, lat, turn):
    bearing = np.arange(0, 360, 30)
    sky = weather(storms=[STORM | {"position": {"lat": lat, "lon": 0}}]).at(0, *around(lat, 0, bearing, 4000))
    off_tangent = (sky["wind_from"] + 180 - bearing - turn + 180) % 360 - 180
    assert sky["wind_speed"] == approx(20, rel=1e-3)
    assert (abs(off_tangent) < 30).all() and (off_tangent * turn > 0).all()


def test_a_storm_brings_its_weather_and_pressure_cloud_and_wind_come_first(weather):
    passing = STORM | {"position": (-72_000, 3000), "motion": {"speed": "10 m/s", "toward": 90}}
    time = np.arange(0, 14_400, 60)
    stormy, calm = weather(storms=[passing]).at(time, 0, 0), weather().at(time, 0, 0)
    signs = {"visibility": -1, "pressure": -1, "air_temperature": -1, "cloud": 1, "rain": 1, "wave_height": 1}
    change = {name: sign * (stormy[name] - calm[name]) for name, sign in signs.items()}
    half_way = {name: time[np.argmax(values > values.max() / 2)] for name, values in change.items()}
    assert all(values[120] > 0 for values in change.values())
    assert (
        max(half_way[name] for name in ("pressure", "cloud", "air_temperature"))
        < half_way["visibility"] - 600
    )


def test_fog_is_saturated_air_over_a_colder_sea(weather):
    sky = weather(fog=[SYSTEM], variability=1, sea_temperature="20 degC").at(np.arange(0, 9e5, 3600), 0, 0)
    assert (sky["air_temperature"] - sky["dew_point"]).max() < 0.1
    assert (sky["sea_temperature"] < sky["air_temperature"]).all()
    assert not sky["rain"].any()


def test_every_variable_stays_physical_in_the_wildest_weather(weather):
    wild = {"position": {"lat": {"uniform": [-0.3, 0.3]}, "lon": 0}, "lifetime": "5 h", "count": 8}
    sky = weather(variability=10, dew_point="15 degC", storms=[STORM | wild], fog=[SYSTEM | wild])
    at = sky.at(*np.random.default_rng(0).uniform([0, -0.5, -0.5], [2e4, 0.5, 0.5], (20_000, 3)).T)
    assert all(np.isfinite(values).all() for values in at.values())
    assert (at["dew_point"] <= at["air_temperature"]).all() and (at["visibility"] > 0).all()
    assert at["cloud"].min() >= 0 and at["cloud"].max() <= 1 and at["rain"].min() >= 0
    assert at["wind_from"].min() >= 0 and at["wind_from"].max() < 360


@pytest.mark.parametrize("year", [1900, 1975, 2019, 2100])
def test_solar_elevation_matches_pvlib(weather, year):
    from pvlib.spa import solar_position

    time, lat, lon = np.random.default_rng(year).uniform([0, -90, -180], [3.2e7, 90, 180], (500, 3)).T
    unix = pd.Timestamp(year, 1, 1).timestamp() + time
    expected = solar_position(unix, lat, lon, 0, 1013, 12, 67, 0.5667)[3]
    assert weather(f"{year}-01-01").at(time, lat, lon)["solar_elevation"] == approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("lat", "least", "most"), [(80, 20_000, 20_000), (-80, 4000, 4000), (0, 4000, 20_000)]
)
def test_the_night_dip_follows_the_sun_through_polar_day_and_night(weather, lat, least, most):
    sky = weather("2021-06-21", night_visibility="4 km").at(np.arange(0, 86_400, 300), lat, 100)
    assert (sky["visibility"].min(), sky["visibility"].max()) == approx((least, most))
    assert (np.diff(sky["visibility"][np.argsort(sky["solar_elevation"])]) > -1).all()


def test_a_steady_wind_raises_a_developed_sea(weather):
    sky = weather(wind={"speed": "15 m/s", "from": 123}).at(0, 40, 40)
    assert (sky["wave_height"], sky["wave_from"]) == approx((0.21 * 15**2 / 9.81, 123), rel=1e-3)


def test_random_variation_is_centred_scaled_and_correlated(weather):
    time, lat, lon = np.random.default_rng(1).uniform([0, -80, -180], [3e7, 80, 180], (20_000, 3)).T

    def noise(variability=1, later=0, north=0):
        return np.log(
            weather(variability=variability).at(time + later, lat + north, lon)["visibility"] / 20_000
        )

    here = noise()
    assert abs(here.mean()) < 0.005 and 0.05 < here.std() < 0.3
    assert noise(2) == approx(2 * here, abs=1e-5)
    assert min(np.corrcoef(here, noise(**near))[0, 1] for near in ({"later": 300}, {"north": 0.015})) > 0.98
    assert max(abs(np.corrcoef(here, noise(**far))[0, 1]) for far in ({"later": 2e5}, {"north": 10})) < 0.04


def test_weather_is_continuous_across_the_date_line_and_the_pole(weather):
    sky, time = weather(variability=1), np.arange(0, 9e4, 900)
    for one, other in (((10, 179.99999), (10, -179.99999)), ((89.99999, 0), (89.99999, 180))):
        assert sky.at(time, *one)["visibility"] == approx(sky.at(time, *other)["visibility"], rel=1e-3)


@pytest.mark.parametrize("variable", ["visibility", "wind_speed", "pressure"])
def test_skill_over_climatology_dies_at_long_leads(weather, variable):
    series = (
        weather(variability=1).at(np.arange(30_000) * 3600.0, 40, -40, [variable])[variable].astype(float)
    )
    series -= series.mean()

    def skill(lead):
        past, future = np.lib.stride_tricks.sliding_window_view(series[:-lead], 48), series[47 + lead :]
        weights = np.linalg.lstsq(past[:20_000], future[:20_000])[0]
        return 1 - np.std(past[20_000:] @ weights - future[20_000:]) / np.std(future[20_000:])

    assert skill(1) > 0.15
    assert skill(24) < 0.1 and skill(48) < 0.02


def test_ten_thousand_systems_give_the_sum_of_those_alive(scenario_file):
    from offing.scenarios import Simulation, open_scenario

    drawn = {
        "count": 1000,
        "onset": {"uniform": ["0 d", "300 d"]},
        "lifetime": {"loguniform": ["5 min", "2 d"]},
    }
    path = scenario_file(weather={"fog": [SYSTEM | drawn] * 10})
    parameters = open_scenario(path).draw([0]).parameters
    onset, life = (
        np.hstack([parameters[f"weather.fog.{n}.{key}"][0] for n in range(10)]) for key in list(drawn)[1:]
    )
    time = np.linspace(-9e4, 303 * 86_400, 300)
    age = np.clip((time[:, None] - onset) / life, 0, 1)
    extinction = 1 / 20_000 + (1 / visibility(0, 4 * age * (1 - age)) - 1 / 20_000).sum(axis=1)
    assert len(set(onset)) == 10_000
    assert Simulation(path).weather.at(time, 0, 0)["visibility"] == approx(1 / extinction, rel=1e-4)
