"""Meeting ships that follow AIS tracks. Unless a test says otherwise, both hulls are 90 m by 14 m."""

import copy
import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod
from pytest import approx

from offing.agents import OBSERVATION_NAMES, Agent, Order
from offing.scenarios import evaluate, run

GEOD = Geod(ellps="WGS84")
NORTH = {"route": [(0, 0), (0, 20_000)], "speed": "5 m/s"}
CLEAR = {"clear": {"always": "traffic_distance >= 500 m"}}


def steady(east, north, velocity, every=60, **cells):
    """A ship that is at a place at the start, and holds a velocity (east + i north) for two hours."""
    times = range(-every, 7201 + every, every)
    return {"fixes": [(t, east + velocity.real * t, north + velocity.imag * t) for t in times], **cells}


def voyage(result):
    return result.vessels["ship"]


def subject(result, event):
    return result.events.query(f"event == '{event}' and vessel == 'ship'")["subject"].item()


@pytest.mark.parametrize(("step", "every"), [("20 s", 600), ("5 min", 2), ("1 h", 60)])
def test_a_crossing_ship_is_struck_between_steps_and_named(sail, ais, step, every):
    record = ais(steady(9000, 0, 0j), steady(-5100, 5100, 5 + 0j, every, VesselName="ADA"))
    result = sail(NORTH, traffic=record, step=step)
    assert (voyage(result)["outcome"], result.passed) == ("collided", False)
    assert voyage(result)["elapsed_s"] == approx((5100 - 45 - 7) / 5, abs=0.1)
    assert subject(result, "collided") == "ADA (MMSI 367000002)"


@pytest.mark.parametrize(
    ("cells", "reach"),
    [
        ({"Length": 300, "Width": 40, "Heading": 0}, 150),
        ({"Length": 300, "Width": 40, "Heading": 90}, 20),
        ({"Length": 300, "Width": 40, "COG": 270}, 20),
        ({"Length": 100, "Width": "", "Heading": 90}, 10),
        ({"Length": 0, "Width": 0, "Heading": 180}, 15),
    ],
)
def test_an_anchored_ship_has_its_recorded_hull_or_the_default(sail, ais, cells, reach):
    result = sail(NORTH, traffic=ais(steady(0, 4000, 0j, 180, **cells)))
    assert voyage(result)["elapsed_s"] == approx((4000 - 45 - reach) / 5, abs=0.05)
    assert ("unknown size taken as 30 m" in result.summary["sources"]["traffic"]) == (cells["Length"] == 0)


@pytest.mark.parametrize(("abeam", "outcome"), [(13, "collided"), (15, "arrived")])
def test_ships_that_pass_collide_only_if_their_beams_overlap(sail, ais, abeam, outcome):
    assert voyage(sail(NORTH, traffic=ais(steady(abeam, 9000, -4j))))["outcome"] == outcome


def test_a_ship_that_swings_onto_a_vessel_as_a_step_begins_strikes_it(sail, ais):
    """It has no heading, so its bow turns at once: from north, clear of the station, to east, across it."""
    fixes = [(t, 40 + max(t - 600, 0), min(t - 600, 0)) for t in range(0, 7201, 60)]
    result = sail(traffic=ais({"fixes": fixes}))
    assert (voyage(result)["outcome"], voyage(result)["elapsed_s"]) == ("collided", approx(600, abs=0.01))


def test_a_ship_that_appears_on_a_vessel_is_not_in_collision_until_they_have_parted(sail, ais):
    there_and_back = [(t, 0, abs((t + 1800) % 3600 - 1800)) for t in range(0, 7201, 60)]
    assert voyage(sail(traffic=ais({"fixes": there_and_back})))["elapsed_s"] == approx(3600 - 90, abs=0.2)


def test_the_earlier_of_a_recorded_and_a_simulated_ship_is_the_one_struck(sail, ais):
    for recorded, simulated, struck in ((700, 1200, "MMSI 367000001"), (1200, 700, "other")):
        others = [{"name": "other", "route": [(0, simulated)]}]
        result = sail(NORTH, others=others, traffic=ais(steady(0, recorded, 0j)))
        assert (subject(result, "collided"), voyage(result)["elapsed_s"]) == (struck, approx(122, abs=0.1))
        assert result.vessels["other"]["outcome"] == ("collided" if struck == "other" else "on_station")


def test_a_ship_in_its_berth_is_not_run_down(sail, ais):
    waiting = NORTH | {"depart": {"when": "wind > 50 kn", "wait": "1 h"}}
    assert voyage(sail(waiting, traffic=ais(steady(-900, 0, 5 + 0j))))["outcome"] == "cancelled"


@pytest.mark.parametrize("late", [110, 1000])
def test_a_near_miss_has_the_margin_time_and_length_of_the_closed_form(sail, ais, late):
    result = sail(NORTH, traffic=ais(steady(-5100 - late, 5100, 5 + 0j)), requirements=CLEAR)
    verdict, least = result.requirements["clear"], late / 2**0.5
    assert (voyage(result)["closest_approach_m"], verdict["margin"] + 500) == approx((least, least), abs=0.02)
    assert verdict["margin_at_s"] == approx((5100 + late / 2) / 5, abs=0.05)
    assert verdict["violated_for_s"] == approx(2 * max(500**2 - least**2, 0) ** 0.5 / 50**0.5, abs=0.1)


def test_a_dart_between_two_samples_is_found_exactly(sail, ais):
    """It keeps station 3 km off, but for three reports, two seconds apart."""
    fixes = [(t, 3000 - 40 * (t == 1010), 5 * t) for t in range(0, 7201, 2)]
    result = sail(NORTH, traffic=ais({"fixes": fixes}), requirements=CLEAR)
    verdict = result.requirements["clear"]
    assert (verdict["margin"], verdict["margin_at_s"]) == approx((2460, 1010), abs=0.02)


def test_a_ship_is_absent_during_a_gap_and_the_run_says_so(sail, ais, caplog):
    crossing = steady(-5100, 5100, 5 + 0j)
    crossing["fixes"] = [fix for fix in crossing["fixes"] if not 480 < fix[0] < 1560]
    result = sail(NORTH, traffic=(record := ais(crossing)))
    assert voyage(result)["closest_approach_m"] == approx(2700 * 2**0.5, abs=0.1)
    assert "absent during 1 gap" in result.summary["sources"]["traffic"] and "max_gap" in caplog.text
    assert voyage(sail(NORTH, traffic={"files": record, "max_gap": "20 min"}))["outcome"] == "collided"


def test_stopping_distance_is_held_against_traffic_only_in_fog(sail, ais):
    ship = NORTH | {"type": {"service_speed": "5 m/s", "stopping_distance": "800 m"}}
    stops = {"stops": {"always": "stopping_distance <= traffic_distance", "when": "visibility < 1 km"}}
    record = ais(steady(100, 2000, 0j), steady(600, 15_000, 0j))
    bank = {"core_radius": "2 km", "influence_radius": "3 km", "core_visibility": "200 m"}
    for north, margin in ((2000, -700), (15_000, -200)):
        result = sail(ship, {"fog": [bank | {"position": (0, north)}]}, traffic=record, requirements=stops)
        assert result.requirements["stops"]["margin"] == approx(margin, abs=0.1)


def brute_force(result, reports, epoch):
    """The least geodesic distance to any ship, at every twentieth of a second."""
    path, least = result.path, np.inf
    times = np.append(np.arange(0, end := path["elapsed_s"].max(), 0.05), end)
    own = [np.interp(times, path["elapsed_s"], np.unwrap(path[axis], period=360)) for axis in ("lon", "lat")]
    for _, ship in reports.groupby("mmsi"):
        theirs = [
            np.interp(epoch + times, ship["time"], np.unwrap(ship[axis], period=360), np.nan, np.nan)
            for axis in ("lon", "lat")
        ]
        rough = np.hypot(
            ((own[0] - theirs[0] + 180) % 360 - 180) * np.cos(np.radians(own[1])), own[1] - theirs[1]
        )
        near = rough <= 1.05 * np.fmin.reduce(rough)
        least = np.min(GEOD.inv(*(axis[near] for axis in (*own, *theirs)))[2], initial=least)
    return least


@pytest.mark.parametrize(("lat", "lon"), [(50, -5), (-20, 180), (80, 30)])
def test_among_many_wandering_ships_the_closest_approach_is_that_of_brute_force(
    scenario_file, tmp_path, lat, lon
):
    rng, noon, ships = np.random.default_rng(lat % 7), pd.Timestamp("2021-03-20T12:00Z").timestamp(), []
    for mmsi in range(60):
        times = noon + rng.integers(-2000, 3000) + np.cumsum(rng.integers(2, 120, 90))
        places, course = (
            [GEOD.fwd(lon, lat, rng.uniform(0, 360), rng.uniform(0, 15e3))[:2]],
            rng.uniform(0, 360),
        )
        for before, after in pairwise(times):
            course += rng.normal(0, 25)
            places.append(GEOD.fwd(*places[-1], course, rng.uniform(0, 12) * (after - before))[:2])
        ships.append(pd.DataFrame(places, columns=["lon", "lat"]).assign(mmsi=mmsi, time=times, length=1))
    (reports := pd.concat(ships)).sample(frac=1, random_state=0).to_csv(tmp_path / "many.csv", index=False)
    route = [{"lat": lat + north, "lon": lon} for north in (-0.05, 0.05)]
    ship = {"route": route, "speed": "5 m/s", "type": {"length": "2 m", "beam": "1 m"}}
    traffic = {"files": tmp_path / "many.csv", "start": "any"}
    path = scenario_file(ship, duration="1 h", traffic=traffic, requirements=CLEAR)
    batch = evaluate(path, range(4))
    assert batch["closest_approach_m"].nunique() == 4
    for seed, row in batch.iterrows():
        result = run(path, seed=seed)
        least = brute_force(result, reports, result.summary["parameters"]["traffic.start"])
        assert row["closest_approach_m"] == voyage(result)["closest_approach_m"] == approx(least, abs=0.2)
        assert row["margin.clear"] == result.requirements["clear"]["margin"] == approx(least - 500, abs=0.2)


def test_agents_see_recorded_and_simulated_ships_alike_nearest_first(scenario_file, ais, position):
    views = []

    class Watcher(Agent):
        name = "watcher"

        def act(self, view):
            views.append(view)
            return Order()

    gone = {"fixes": [(0, 500, 0), (100, 500, 50)]}
    record = ais(steady(-9000, 1500, 3 - 4j, 7, Length=200), steady(60e3, 0, 0j), steady(2000, 0, 0j), gone)
    others = [{"name": "other", "route": [(4000, 0), (4000, 20_000)], "speed": "2 m/s"}]
    run(scenario_file(NORTH, others=others, traffic=record), agent=Watcher)
    assert [len(view.traffic) for view in views[:2]] == [4, 3]
    wanted = [((2000, 0), 0, 90), ((4000, 600), 2, 90), ((-8100, 300), 5, 200)]
    for contact, (place, speed, length) in zip(views[1].traffic, wanted, strict=True):
        assert (contact.lat, contact.lon) == approx(tuple(position(*place).values()), abs=1e-6)
        assert (contact.speed, contact.length) == approx((speed, length), abs=1e-3)
    assert views[1].traffic[2].course == approx(143.13, abs=0.01)


def test_a_contact_has_its_true_velocity_at_high_latitude_despite_jitter_in_the_time_stamps(
    tmp_path, simulate
):
    times, noon = np.arange(-600, 7800, 3), pd.Timestamp("2021-03-20T12:00Z").timestamp()
    lon, lat, _ = GEOD.fwd(*np.broadcast_arrays(20.0, 70.0, 60.0, 8.0 * times))
    stamps = noon + times + np.random.default_rng(0).integers(0, 2, len(times))
    pd.DataFrame({"mmsi": 1, "time": stamps, "lat": lat, "lon": lon}).to_csv(tmp_path / "a.csv", index=False)
    seen = []

    class Watcher(Agent):
        name = "watcher"

        def act(self, view):
            seen.append(view.traffic[0])
            return Order()

    ship = {"route": [{"lat": 70.1, "lon": 20}, {"lat": 70.3, "lon": 20}], "agent": "watcher"}
    simulate(ship, traffic=tmp_path / "a.csv", duration="20 min", step="20 s", plugins=[Watcher]).run()
    assert [contact.speed for contact in seen] == approx([8] * len(seen), rel=0.035)
    assert (np.median([contact.speed for contact in seen]), seen[0].course) == approx((8, 60), abs=0.01)


@pytest.mark.parametrize("agent", ["reactive", "planner"])
def test_the_bundled_agents_keep_clear_of_a_recorded_ship(sail, ais, agent):
    result = sail(NORTH | {"agent": agent}, traffic=ais(steady(-5100, 5100, 5 + 0j)), requirements=CLEAR)
    assert result.passed and voyage(result)["outcome"] == "arrived"


def test_the_environment_shows_a_recorded_ship_as_it_shows_a_simulated_one(make_env, ais):
    slots = [name.startswith("traffic.") for name in OBSERVATION_NAMES]
    simulated = [
        {"name": "far", "route": [(-8000, 3000)]},
        {"name": "near", "route": [(3000, 2000)]},
        {"name": "crossing", "route": [(-5100, 5100), (15_000, 5100)], "speed": "5 m/s"},
    ]
    record = ais(steady(-8000, 3000, 0j), steady(3000, 2000, 0j), steady(-5100, 5100, 5 + 0j))
    envs = make_env(others=simulated), make_env(traffic=record)
    first, second = (env.reset(seed=0)[0][slots] for env in envs)
    assert second == approx(first, abs=1e-3) and first[[0, 5]].all()
    for _ in range(3):
        first, second = (env.step(np.float32([0, 1]))[0][slots] for env in envs)
        assert second == approx(first, abs=1e-3)
    *_, terminated, _, info = envs[1].step(np.float32([0, 1]))
    assert (terminated, info["outcome"]) == (True, "collided")


def test_an_environment_meets_the_traffic_of_its_seed_in_any_batch_and_after_copying():
    import gymnasium

    def observations(env, steps):
        return np.array([env.step(np.float32([[0, 1]] * env.num_envs))[0] for _ in range(steps)])

    one, many = (gymnasium.make_vec("offing/Route-v0", size, scenario="fog-traffic") for size in (1, 5))
    one.reset(seed=3), many.reset(seed=0)
    assert np.array_equal(observations(one, 25)[:, 0], observations(many, 25)[:, 3])
    copies = copy.deepcopy(many), pickle.loads(pickle.dumps(many))
    later = observations(many, 80)
    assert later[..., OBSERVATION_NAMES.index("traffic.1.valid")].any()
    assert all(np.array_equal(observations(env, 80), later) for env in copies)


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("file", "route", "start", "names"),
    [
        ("dma_ferry", [(57.31, 10.72), (57.42, 10.76)], "2022-10-15T11:40Z", "ANE LAESOE"),
        (
            "marinecadastre_2020_reexported",
            [(47.545, -122.66), (47.553, -122.63)],
            "2020-01-31T18:00Z",
            "MMSI 8",
        ),
    ],
)
def test_the_closest_approach_to_real_ships_is_that_of_brute_force(sail, shared, file, route, start, names):
    path = shared / f"data/ais/{file}.csv"
    ship = {"route": [{"lat": lat, "lon": lon} for lat, lon in route], "speed": "4 m/s"}
    result = sail(ship, start=start, duration="1 h", step="1 min", traffic=path, requirements=CLEAR)
    rows = pd.read_csv(path).rename(columns=str.lower)
    rows = rows.rename(
        columns={"# timestamp": "when", "basedatetime": "when", "latitude": "lat", "longitude": "lon"}
    )
    when = pd.to_datetime(rows["when"], dayfirst=file == "dma_ferry", utc=True)
    rows = rows.assign(time=(when - pd.Timestamp(start)).dt.total_seconds()).sort_values("time")
    least = brute_force(result, rows.query("-3600 < time < 7200 and mmsi != 0"), 0)
    assert least < 3000 and names in subject(result, "closest_approach")
    assert (voyage(result)["closest_approach_m"], result.requirements["clear"]["margin"] + 500) == approx(
        (least, least), abs=0.5
    )
