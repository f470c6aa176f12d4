"""A climate's weather against its causes, and the promises that all weather keeps."""

import pickle

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import offing  # noqa: F401
from offing.scenarios import InputError, load_scenario, new, open_scenario

HERE = {"lat": 52.0, "lon": 0.0}
HOUR, DAY, YEAR = 3600.0, 86400.0, 365.2422 * 86400
HOURS = np.arange(24) * HOUR
MOIST = {"air_temperature": "10 degC", "dew_point": "9 degC"}


@pytest.fixture
def weather(simulate):
    def make(climate=None, start="2021-03-20T00:00:00Z", seed=1, **keys):
        climate = climate if isinstance(climate, str) else {"position": HERE} | (climate or {})
        return simulate(weather=keys | {"climate": climate}, start=start, seed=seed).weather

    return make


@pytest.fixture
def years(weather):
    """Twenty years of the bundled climate, hourly."""
    return pd.DataFrame(weather("north-sea", variability=1).at(np.arange(175_320) * HOUR, 52.9, 4.8))


def foggy(sky, time=HOURS, lat=52, lon=0):
    return sky.at(time, lat, lon)["visibility"] < 1000


def test_radiation_fog_forms_on_a_calm_clear_night_and_burns_off_after_sunrise(weather):
    from pvlib.solarposition import get_solarposition

    sky = weather({"advection_fog": False}, cloud=0, **MOIST)
    sun = get_solarposition(pd.date_range("2021-03-20", periods=24, freq="h", tz="UTC"), 52, 0)["elevation"]
    fog, sunrise = foggy(sky), int(np.argmax(sun > 0))
    assert fog[: sunrise + 1].all() and not fog[sunrise + 4 : 18].any()
    night, day = sky.at(4 * HOUR, 52, 0), sky.at(14 * HOUR, 52, 0)
    assert night["air_temperature"] - night["dew_point"] < 0.2 < 1 < day["air_temperature"] - day["dew_point"]
    assert night["cloud"] > 0.9 and day["cloud"] < 0.01
    assert foggy(sky, 14 * HOUR, 52, 180)  # it is night there


@pytest.mark.parametrize(
    "against", [{"cloud": 1}, {"wind": {"speed": "12 kn", "from": 0}}, {"dew_point": "4 degC"}], ids=str
)
def test_cloud_wind_or_dry_air_keeps_radiation_fog_away(weather, against):
    assert not foggy(weather({"advection_fog": False}, **{"cloud": 0, **MOIST} | against)).any()


def test_the_midnight_sun_keeps_radiation_fog_away_and_the_polar_night_does_not(weather):
    sky = weather({"advection_fog": False}, start="2021-06-21", cloud=0, **MOIST)
    assert not foggy(sky, lat=88).any() and foggy(sky, lat=-88).all()


@pytest.mark.parametrize(("sea", "expected"), [("5 degC", True), ("13 degC", False)])
def test_advection_fog_needs_a_colder_sea_and_outlasts_wind_and_cloud(weather, sea, expected):
    wind = {"speed": "10 kn", "from": 200}
    climate = {"radiation_fog": False, "advection_fog": {"onset": 3}}
    assert (foggy(weather(climate, wind=wind, cloud=1, sea_temperature=sea, **MOIST)) == expected).all()


def test_switching_one_kind_off_leaves_the_other_as_it_was(weather):
    def without(radiation):
        sky = weather({"like": "north-sea", "radiation_fog": radiation}, variability=1)
        return sky.at(np.arange(5000) * HOUR, 52, 0)["visibility"]

    assert without(False) == approx(without({"onset": -20, "dryness": 0}), rel=0.01)


def test_without_either_kind_there_is_hardly_any_fog(weather):
    sky = weather({"like": "north-sea", "radiation_fog": False, "advection_fog": False}, variability=1)
    assert foggy(sky, np.arange(50_000) * HOUR).mean() < 0.001


def test_seasons_pass_through_their_values_and_a_stated_key_moves_their_mean(weather):
    usual = np.array([2, 5, 11, 20, 16, 6])
    sea = {"sea_temperature": {"usual": [f"{value} degC" for value in usual]}}
    times = np.arange(6) * YEAR / 6
    for keys, shift in (({}, 0), ({"sea_temperature": "13 degC"}, 13 - usual.mean())):
        seen = weather(sea, start="2021-01-16", **keys).at(times, 52, 0)["sea_temperature"]
        assert seen - 273.15 == approx(usual + shift, abs=0.15)  # the calendar is within a day of the sun


def test_a_stated_wind_blows_as_stated_and_the_compass_scales_it(weather):
    for bearing, faster in ((0, 1), (90, 1.5), (180, 1), (270, 1)):
        seen = weather({"wind": {"compass": [0, 0.5, 0, 0]}}, wind={"speed": "20 m/s", "from": bearing}).at(
            0, 52, 0
        )
        assert (seen["wind_speed"], seen["wind_from"]) == approx((20 * faster, bearing), rel=0.005, abs=0.01)


def test_swings_have_their_standard_deviations_whatever_the_patches(weather):
    sizes, correlations = [0.5, 1, 0.5, 0.25, 0.1], []
    still = {
        "sunshine": "0 K",
        "afternoon": "0 K",
        "night_cooling": "0 K",
        "variation": [f"{s} K" for s in sizes],
    }
    for patches in ({}, {"size": "2 km", "toward": 200}):
        sky = weather({"air_temperature": still, "patches": patches}, variability=2)
        air = pd.Series(sky.at(np.arange(60_000) * HOUR, 52, 0)["air_temperature"])
        assert air.std() == approx(2 * np.linalg.norm(sizes), rel=0.03)
        correlations.append([air.autocorr(lag) for lag in (1, 3, 12)])
    assert correlations[0] == approx(correlations[1], abs=0.02)


def test_patches_have_their_size_and_drift_their_way(weather):
    only_patches = {
        "wind": {"variation": ["3 m/s", *["0 m/s"] * 4]},
        "patches": {"size": "40 km", "toward": 0},
    }
    sky, time = weather(only_patches, variability=1), np.arange(20_000) * 2 * HOUR

    def alike(later, km):
        here, there = sky.at(time, 52, 0), sky.at(time + later, 52 + km / 111.3, 0)
        return np.corrcoef(here["wind_speed"], there["wind_speed"])[0, 1]

    assert alike(0, 2) > 0.9 and abs(alike(0, 80)) < 0.03
    assert alike(900, 7) > alike(900, 0) > alike(900, -7)


def test_it_is_a_pure_function_that_differs_by_seed(weather):
    rng = np.random.default_rng(0)
    points = rng.uniform([-YEAR, -90, -180], [50 * YEAR, 90, 180], (3000, 3)).T
    sky, order = weather("north-sea", variability=3), rng.permutation(3000)[:777]
    whole, part = sky.at(*points), sky.at(*points[:, order])
    assert all(np.array_equal(whole[name][order], part[name]) for name in whole)
    assert all(np.isfinite(values).all() for values in whole.values())
    assert (whole["dew_point"] <= whole["air_temperature"]).all() and whole["visibility"].min() > 9
    other = weather("north-sea", variability=3, seed=2).at(*points)
    assert (other["wind_speed"] != whole["wind_speed"]).mean() > 0.95


def test_sensors_see_fog_coming_but_nothing_foretells_next_week(years):
    spread, fog = years["air_temperature"] - years["dew_point"], years["visibility"] < 1000
    before = fog.shift(-2, fill_value=False) & ~fog
    assert spread[fog].quantile(0.9) < 0.5 and spread[before].median() < 0.4 * spread.median()
    assert years["wind_speed"][before].mean() < 0.7 * years["wind_speed"].mean()

    clarity = np.log(years["visibility"])
    clarity -= clarity.groupby([years.index % 8766 // 731, years.index % 24]).transform("mean")
    past = np.column_stack([clarity.shift(lag, fill_value=0) for lag in range(0, 96, 3)])

    def explained(lead):
        later = clarity.shift(-lead, fill_value=0)
        return 1 - np.linalg.lstsq(past, later)[1][0] / (later**2).sum()

    assert explained(1) > 0.7 and explained(24) < 0.15 and explained(7 * 24) < 0.02


def test_a_fog_bank_lies_on_top_and_data_replaces_what_it_holds(weather, netcdf):
    bank = {"position": HERE, "core_radius": "5 km", "influence_radius": "20 km", "core_visibility": "200 m"}
    assert weather(fog=[bank]).at(12 * HOUR, 52, 0)["visibility"] == approx(200)
    start, data = "2021-03-20T12:00:00Z", netcdf(visibility_in_air=lambda hours, lat, lon: 700 + 0 * hours)
    own, replayed = (weather(start=start, **keys).at(HOUR, 0, 0) for keys in ({}, {"replay": data}))
    assert replayed["visibility"] == approx(700) and replayed["dew_point"] == own["dew_point"]


def test_a_voyage_its_sensors_and_the_environment_meet_the_same_weather(scenario_file, simulate):
    keys = {"ship": {"route": [(0, 0), (0, 60_000)], "sensors": {"ideal": True}}, "seed": 5}
    keys["weather"] = {"climate": "north-sea", "variability": 1}
    simulation = simulate(**keys)
    result = simulation.run()
    for table in (result.track, result.readings):
        time = (table["time"] - result.track["time"].iloc[0]).dt.total_seconds()
        truth = simulation.weather.at(time, table["lat"], table["lon"])
        assert table["visibility_m"].to_numpy() == approx(truth["visibility"], rel=2e-3)
    assert table["dew_point_k"].to_numpy() == approx(truth["dew_point"], abs=0.01)

    env = gym.make("offing/Route-v0", scenario=scenario_file(**keys), forecaster="nwp")
    env.reset(seed=5)
    copy = pickle.loads(pickle.dumps(env))
    assert np.array_equal(*(one.step(np.float32([0, 1]))[0] for one in (env, copy)))


def test_any_number_may_be_drawn(scenario_file):
    climate = {"like": "north-sea", "fog": {"sharpness": {"uniform": [2, 3]}}}
    climate["radiation_fog"] = {"onset": {"uniform": [0, 1]}}
    climate["advection_fog"] = {"compass": [0, {"uniform": [0, 1]}, 0, 0]}
    drawn = open_scenario(scenario_file(weather={"climate": climate})).draw(range(5))
    made, values = drawn.worlds.skies["climate"], {key[16:]: one for key, one in drawn.parameters.items()}
    assert made["fog"]["sharpness"] == approx(values["fog.sharpness"])
    assert made["radiation_fog"]["onset"] == approx(np.tile(values["radiation_fog.onset"], (6, 1)).T)
    assert made["advection_fog"]["compass"][:, 1] == approx(values["advection_fog.compass.1"])
    assert len(set(values["fog.sharpness"])) == 5


def test_like_takes_what_is_omitted_and_results_keep_a_copy(scenario_file, tmp_path):
    from offing.scenarios import run

    first = scenario_file(weather={"climate": {"position": HERE, "fog": {"sharpness": 3, "thickening": 0.1}}})
    second = scenario_file(weather={"climate": first.name})
    fog = load_scenario(second, {"weather.climate.fog.sharpness": "9"}).weather.climate.fog
    assert (fog.sharpness, fog.thickening) == (9, 0.1)
    run(second).save(tmp_path / "out")
    first.unlink()
    assert load_scenario(tmp_path / "out" / "scenario.yaml").weather.climate.fog.sharpness == 3


def test_a_kind_of_fog_that_is_switched_on_keeps_its_calibrated_numbers(scenario_file):
    path = scenario_file(weather={"climate": "north-sea"})
    switched = load_scenario(path, {"weather.climate.radiation_fog": "true"}).weather.climate
    assert switched.radiation_fog == load_scenario(path).weather.climate.radiation_fog


@pytest.mark.parametrize(
    ("climate_lat", "ship_lat", "warning"),
    [
        (52, 55, None),
        (52, 40, "No waypoint is within 1,33"),
        (-45, -45, "warmer in winter"),
        (-10, -10, None),
    ],
)
def test_a_climate_that_is_out_of_place_is_warned_of(scenario_file, caplog, climate_lat, ship_lat, warning):
    climate = {"like": "north-sea", "position": {"lat": climate_lat, "lon": 0}}
    open_scenario(scenario_file({"route": [{"lat": ship_lat, "lon": 0}]}, {"climate": climate})).draw([0])
    assert [warning in message for message in caplog.messages] == ([True] if warning else [])


def test_a_new_scenario_gets_no_copy_of_a_bundled_climate_that_it_would_not_read(tmp_path):
    new("fog-port", tmp_path / "mine.yaml")
    assert [file.name for file in tmp_path.iterdir()] == ["mine.yaml"]
    assert load_scenario(tmp_path / "mine.yaml").weather.climate.like.name == "north-sea.yaml"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"climate": "nort-sea"}, "climate.*Did you mean 'north-sea'"),
        ({"climate": "storm-field"}, "does not spell out a weather.climate"),
        ({"climate": True}, "climate.*position"),
        ({"climate": {"fog": {}}}, "position: This key is required"),
        ({"climate": {"like": "north-sea", "fog": {"variation": [1, 2]}}}, "Expected 5 entries, not 2"),
        ({"climate": {"like": "north-sea", "wind": {"east": [1] * 6}}}, r"east\.0: '1' needs a unit"),
        ({"climate": "north-sea", "ocean": True}, "ocean: This cannot go with a climate"),
        ({"climate": "north-sea", "night_visibility": "2 km"}, "night_visibility: This cannot go"),
        ({"climate": "north-sea", "dew_point": "2 degC"}, "needs air_temperature"),
    ],
)
def test_mistakes_are_named(scenario_file, keys, message):
    with pytest.raises(InputError, match=message):
        load_scenario(scenario_file(weather=keys))
