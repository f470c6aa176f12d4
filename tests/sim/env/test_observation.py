"""The observation against geodesics, the forecasts' own samples and the coastline's geometry."""

import hashlib

import gymnasium as gym
import numpy as np
import pytest
from pyproj import Geod
from pytest import approx

from offing.forecasters import Forecaster
from offing.scenarios import Simulation, bundled_scenarios
from offing.sim.env.layout import GROUPS, NAMES, PROBES, RASTER_CHANNELS
from offing.sim.land import Area

GEOD = Geod(ellps="WGS84")
RUN = 1500.0  # of the default passage
STORM = {"position": (1000, 8000), "core_radius": "2 km", "influence_radius": "12 km"}
STORM |= {"core_visibility": "500 m", "peak_wind": "35 kn", "motion": {"speed": "10 kn", "toward": 200}}


def part(observation, name):
    """The number of a name, or those that it begins."""
    chosen = [n for n, full in enumerate(NAMES) if full == name or full.startswith(f"{name}.")]
    assert chosen, name
    return observation[chosen].squeeze()


def haze(visibility):
    return 3704 / (3704 + np.asarray(visibility))


def test_the_layout_is_the_one_that_trained_policies_expect():
    assert len(NAMES) == len(set(NAMES)) == 304 and len(PROBES) >= 24
    assert hashlib.sha256(" ".join(NAMES).encode()).hexdigest()[:12] == "1f53c98f0508"


@pytest.mark.parametrize("scenario", bundled_scenarios())
def test_every_bundled_scenario_stays_in_bounds_under_random_actions(scenario):
    envs = gym.make_vec("offing/Route-v0", 4, scenario=scenario)
    envs.action_space.seed(0)
    assert envs.reset(seed=0)[0] in envs.observation_space
    for _ in range(60):
        observations, rewards, *_ = envs.step(envs.action_space.sample())
        assert observations in envs.observation_space and np.isfinite(rewards).all()


@pytest.mark.parametrize("forecaster", ["nwp:members=7", "persistence"])
def test_a_violent_gust_and_a_dead_sensor_stay_in_bounds(make_env, forecaster):
    ship = {"faults": [{"at": "10 min", "fault": "dead", "sensor": "visibility"}], "drones": {}}
    weather = {
        "storms": [STORM | {"peak_wind": "80 kn", "core_radius": "30 km", "influence_radius": "300 km"}]
    }
    weather |= {"current": {"speed": "12 kn", "toward": 10}, "wind": {"speed": "80 kn", "from": 0}}
    env = make_env(ship, weather, env={"forecaster": forecaster})
    observations = [env.reset(seed=0)[0], *(env.step([0, 1])[0] for _ in range(8))]
    assert all(observation in env.observation_space for observation in observations)
    assert np.abs(observations[0][GROUPS["forecast"]][4 + 64 : 4 + 128]).max() > 0.999
    assert [part(o, "readings.0.haze_valid") for o in observations[::8]] == [1, 0]
    assert (
        part(observations[-1], "readings.0.haze") == 0
        and part(observations[-1], "readings.0.wind_valid") == 1
    )


@pytest.mark.parametrize(
    ("action", "bearing", "speed"), [([0, 1], 90, 5), ([0.25, 0], 135, 2.5), ([-1, 0.5], -90, 3.75)]
)
def test_an_action_is_a_course_from_the_waypoint_and_a_share_of_the_speed(make_env, action, bearing, speed):
    env = make_env({"route": [(0, 0), (2_000_000, 0)]})
    env.reset(seed=0)
    *_, before, after = (env.step(action)[4] for _ in range(4))
    course, _, distance = GEOD.inv(before["lon"], before["lat"], after["lon"], after["lat"])
    assert (course, distance / 300) == (approx(bearing, abs=0.2), approx(speed, rel=1e-4))


def test_own_state_and_goal(make_env):
    route = [(0, 0), (0, 15_000), (5000, 15_000)]
    env = make_env({"route": route}, {"current": {"speed": "1 m/s", "toward": 90}})
    env.reset(seed=0)
    seen, made_good = env.step([0, 1])[0], 300 * 24**0.5
    expected = {"speed": 1, "heading_starboard": -0.2, "set_ahead": 0, "set_starboard": 0.2, "underway": 1}
    expected |= {"time_left": 115 / 120, "waypoint_distance": (15_000 - made_good) / (30_000 - made_good)}
    expected |= {"route_left": (20_000 - made_good) / (40_000 - made_good), "next_leg_starboard": 1}
    expected |= {"urgency": (4000 - made_good / 5) / (4000 - made_good / 5 + 6900)}
    assert {name: part(seen, name) for name in expected} == approx(expected, abs=2e-3)


def test_readings_come_with_their_places_and_absent_drones_are_flagged(make_env):
    ship = {
        "route": [(0, 0), (20_000, 0)],
        "drones": {"bearings": [0, 90], "offset": "1500 m", "ideal": True},
    }
    seen, _ = make_env(ship, {"wind": {"speed": "6 m/s", "from": 0}, "clear_visibility": "8 km"}).reset(
        seed=0
    )
    expected = [
        [1, haze(8000), 1, 0, 0.2, ahead, starboard] for ahead, starboard in ((0, 0), (0, -0.5), (0.5, 0))
    ]
    assert part(seen, "readings").reshape(5, 7) == approx(np.vstack([expected, np.zeros((2, 7))]), abs=1e-4)
    assert not seen[GROUPS["forecast"]].any()


class Spread(Forecaster):
    name, quantiles, leads = "spread", (0.1, 0.4, 0.8), (0.0, 1800.0, 3600.0)
    gives = ("visibility", "current_speed", "current_toward")

    def predict(self, readings):
        pattern = np.arange(1, 1 + 9 * len(readings.sites)).reshape(-1, 3, 3)
        return {
            "visibility": 200 * pattern,
            "current_speed": pattern / 20,
            "current_toward": np.full(pattern.shape, 70),
        }


@pytest.mark.parametrize("origin", [(0, 0), (80, 179.95)])
@pytest.mark.parametrize(
    "forecasters", [["oracle"], ["nwp:horizon=150min"], ["persistence"], ["spread", "nwp"]]
)
def test_probes_show_the_forecast_for_when_the_ship_would_get_there(scenario_file, origin, forecasters):
    def place(bearing, distance):
        lon, lat, _ = GEOD.fwd(origin[1], origin[0], bearing, distance)
        return {"lat": lat, "lon": lon}

    weather = {"storms": [STORM | {"position": place(40, 8000)}], "current": {"speed": "1 kn", "toward": 0}}
    ship = {
        "route": [place(0, 0), place(60, 30_000)],
        "speed": "5 m/s",
        "drones": {"ideal": True, "bearings": [5, 100]},
    }
    path = scenario_file(ship | {"forecasters": forecasters}, weather | {"variability": 1})
    seen, _ = gym.make("offing/Route-v0", scenario=path, plugins=[Spread]).reset(seed=2)

    forecast = Simulation(path, seed=2, plugins=[Spread]).vessel().view().forecast
    runs = np.transpose(PROBES)[0]
    points = [place(60 + bearing, RUN * distance) for distance, bearing in PROBES]
    at = 300 * runs, *(np.array([point[axis] for point in points]) for axis in ("lat", "lon"))
    visibility = forecast.sample("visibility", *at)
    assert part(seen, "forecast_haze") == approx(haze(visibility.value), abs=1e-3)
    assert part(seen, "forecast_valid").tolist() == (~visibility.extended).tolist()
    assert part(seen, "forecast_waves") == approx(
        np.nan_to_num(forecast.sample("wave_height", *at).value) / 10, abs=1e-3
    )
    for name, direction, scale in (("wind", "wind_from", -30), ("current", "current_toward", 5)):
        speed, bearing = (forecast.sample(variable, *at).value for variable in (f"{name}_speed", direction))
        vector = np.nan_to_num(speed / scale * np.exp(1j * np.radians(bearing - 60)))
        assert part(seen, f"forecast_{name}_ahead") == approx(vector.real, abs=2e-3)
        assert part(seen, f"forecast_{name}_starboard") == approx(vector.imag, abs=2e-3)
        assert part(seen, f"forecast_has_{name}") == np.isfinite(speed).all()


def test_without_a_forecast_the_weather_ahead_does_not_show(make_env):
    bank = {
        "position": (0, 7500),
        "core_radius": "2 km",
        "influence_radius": "3 km",
        "core_visibility": "90 m",
    }
    clear, foggy = {}, {"fog": [bank]}
    shown = {
        f: [make_env(None, w, env={"forecaster": f}).reset(seed=0)[0] for w in (clear, foggy)]
        for f in ("none", "oracle")
    }
    assert np.array_equal(*shown["none"]) and not np.array_equal(*shown["oracle"])


def test_probes_off_the_data_are_invalid_and_only_the_ship_that_leaves_is_truncated(scenario_file, netcdf):
    grid = netcdf(lat=(-0.1, 0.2), lon=(-0.03, 0.03), visibility_in_air=9000)
    path = scenario_file({"route": [(0, 0), (0, 20_000)], "speed": "5 m/s"}, {"replay": grid})
    envs = gym.make_vec("offing/Route-v0", 2, scenario=path, forecaster="oracle")
    seen = envs.reset(seed=0)[0][0]
    places = np.array([RUN * runs * np.exp(1j * np.radians(bearing)) for runs, bearing in PROBES])
    assert (
        part(seen, "forecast_valid").tolist() == ((abs(places.imag) < 3340) & (places.real < 22_115)).tolist()
    )
    steps = [envs.step([[0, 1], [0.5, 1]]) for _ in range(3)]
    assert [step[3].tolist() for step in steps] == [[False, False], [False, False], [False, True]]
    assert steps[-1][4]["outcome"][1] == "left_data" and steps[-1][0] in envs.observation_space


def test_clearance_finds_a_wall_an_islet_and_a_no_go_zone(make_env, rectangles):
    land = rectangles("land", (2000, -9000, 3000, 9000), (-1003, -1003, -1000, -1000))
    zones = [
        rectangles("closed", (-300, 4000, 300, 4100)),
        {"file": rectangles("slow", (-3100, -99, -3000, 99)), "speed_limit": "2 m/s"},
    ]
    seen, _ = make_env(land=land, zones=zones).reset(seed=0)
    expected = np.full(16, 4 * RUN)
    expected[1:8] = 2000 / np.cos(np.radians(np.maximum(abs(22.5 * np.arange(1, 8) - 90) - 11.25, 0)))
    expected[[0, 10]] = 4000, 1000 * 2**0.5
    assert part(seen, "clearance") * 4 * RUN == approx(expected, abs=1)
    assert [part(seen, name) for name in ("in_no_go", "limit_distance", "limit_speed")] == approx(
        [0, 0.5, 0.4], abs=1e-3
    )


@pytest.mark.parametrize(("lat", "lon"), [(59.38, 18.62), (50.19, -3.75), (-16.85, 179.99)])
def test_clearance_on_the_real_coast_matches_a_dense_search_of_it(make_env, lat, lon):
    _, lat, lon = Area.world().nearest_outside(lat, lon)
    route = [{"lat": lat, "lon": lon}, dict(zip(("lon", "lat"), GEOD.fwd(lon, lat, 30, 10), strict=False))]
    seen, _ = make_env({"route": route, "arrival_radius": "1 m"}, land="world").reset(seed=0)
    rings = [
        ring
        for p in Area.world().polygons(lat - 0.1, lat + 0.1, lon - 0.2, lon + 0.2)
        for ring in (p.exterior, *p.interiors)
    ]
    shore = np.concatenate([ring.segmentize(1e-5).coords for ring in rings])
    bearing, _, distance = GEOD.inv(*np.broadcast_arrays(lon, lat, *shore.T))
    expected = np.full(16, 4 * RUN)
    np.minimum.at(expected, np.rint((bearing - 30) / 22.5).astype(int) % 16, distance)
    assert (expected < 4 * RUN).sum() >= 3 and part(seen, "clearance") * 4 * RUN == approx(expected, abs=2)


def test_the_two_nearest_ships_are_shown_and_a_collision_terminates(make_env):
    others = [
        {"route": [(4500, 0)]},
        {"route": [(-6000, 0)]},
        {"route": [(0, 3600), (0, -9000)], "speed": "4 m/s"},
    ]
    env = make_env(others=others)
    assert part(env.reset(seed=0)[0], "traffic") == approx([1, 0.4, 0, -0.4, 0, 1, 0, 0.5, 0, 0], abs=1e-4)
    *_, terminated, truncated, info = [env.step([0, 1]) for _ in range(2)][-1]
    assert (terminated, truncated, info["outcome"], info["is_success"]) == (True, False, "collided", False)


def test_the_forms_hold_the_same_numbers():
    flat, groups, raster = (
        gym.make("offing/Route-v0", observation=form).reset(seed=1)[0] for form in ("flat", "dict", "raster")
    )
    assert np.array_equal(flat, np.concatenate([groups[name] for name in GROUPS]))
    assert np.array_equal(flat, raster["vector"])


def test_the_raster_has_ahead_up_and_starboard_right(make_env, rectangles):
    bank = {
        "position": (9375, 4125),
        "core_radius": "100 m",
        "influence_radius": "3 km",
        "core_visibility": "926 m",
    }
    weather = {"fog": [bank], "wind": {"speed": "15 m/s", "from": 90}, "variability": 0}
    land = rectangles("land", (-20_000, -20_000, 30_000, -10_700), (375, 6374, 377, 6376))
    env = make_env(
        {"route": [(0, 0), (20_000, 0)]},
        weather,
        land=land,
        env={"observation": "raster", "forecaster": "oracle"},
    )
    raster = dict(zip(RASTER_CHANNELS, env.reset(seed=0)[0]["raster"], strict=True))
    assert (
        np.argwhere(raster["haze"] == raster["haze"].max()).tolist() == [[23, 18]]
        and raster["haze"].max() == 204
    )
    assert np.all(abs(raster["wind_ahead"] - 64.5) < 1) and np.all(raster["wind_starboard"] == 128)
    expected = np.zeros((48, 48))
    expected[:, 38:] = expected[35, 15] = 255
    assert np.array_equal(raster["land"], expected)
