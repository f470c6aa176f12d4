"""The planner in weather. The passage is 30 km north at 6 m/s, and ends 463 m short."""

import copy
import math
import pickle

import numpy as np
import pytest

from offing.forecasters import Forecaster
from offing.scenarios import InputError, open_scenario
from offing.sim.engine import Engine
from offing.sim.requirements.verdicts import final_margins

STRAIGHT, SEES = (30_000 - 463) / 6, "visibility >= 1 km"


def voyage(result):
    return result.vessels["ship"]


def test_in_a_calm_it_cuts_out_the_advised_waypoints_and_keeps_the_ordered_speed(passage):
    result = passage({"route": [(0, 0), (300, 3000), (9000, 15_000), (0, 30_000)]})
    assert voyage(result)["elapsed_s"] == pytest.approx(STRAIGHT, rel=1e-3)
    assert result.path["speed_ms"].max() <= 6 + 1e-6 and not voyage(result)["notes"]


def test_it_goes_round_a_bank_by_about_the_tangents_and_the_arc(passage, bank):
    result = passage(weather={"fog": [bank((0, 15_000), 5000)]}, keep=SEES)
    edge = 5150  # where the visibility is 1 km
    shortest = 2 * math.sqrt(15_000**2 - edge**2) + 2 * edge * math.asin(edge / 15_000) - 463
    assert result.passed
    assert shortest < voyage(result)["distance_m"] < 1.015 * shortest


@pytest.mark.parametrize(("lat", "lon"), [(80, 20), (-35, 179.9)])
def test_it_does_the_same_near_the_pole_and_across_180(passage, bank, lat, lon):
    def east(degrees):
        return {"lat": lat, "lon": (lon + degrees / math.cos(math.radians(lat)) + 180) % 360 - 180}

    ship, weather = {"route": [east(0), east(0.3)]}, {"fog": [bank(east(0.15), 5000)]}
    planned, held = (passage(ship | {"agent": name}, weather, SEES) for name in ("planner", "follow-route"))
    assert planned.passed and not held.passed
    assert voyage(planned)["elapsed_s"] < 1.07 * voyage(held)["elapsed_s"]


@pytest.mark.parametrize("current", ["0 kn", "1.5 kn"])
def test_it_waits_for_fog_over_the_goal_to_lift(passage, bank, current):
    fog = bank((0, 30_000), 4000, onset="-6 h", lifetime="15 h")
    result = passage(weather={"fog": [fog], "current": {"speed": current, "toward": 60}}, keep=SEES)
    times = np.arange(STRAIGHT, 18_000, 10)
    lifts = times[result.weather.at(times, result.route()[0][1], 0)["visibility"] >= 1000][0]
    assert result.passed and lifts > 1.5 * STRAIGHT
    assert voyage(result)["elapsed_s"] < lifts + 1200


def test_it_times_a_strait_to_follow_a_drifting_bank_through(passage, bank, strait):
    fog = bank((-9000, 15_000), 6000, motion={"speed": "2.5 m/s", "toward": 90})
    keys = {"weather": {"fog": [fog]}, "keep": SEES, "land": strait(3000)}
    assert passage(**keys).passed and not passage({"agent": "follow-route"}, **keys).passed


def test_with_no_safe_route_it_says_so_and_crosses_the_thinner_fog(passage, bank, rectangles):
    land = rectangles(
        "land", *((w, 14_000, e, 16_000) for w, e in [(-300e3, -1500), (1500, 9000), (12_000, 300e3)])
    )
    fog = [
        bank((0, 15_000), 4000, core_visibility="100 m"),
        bank((10_500, 15_000), 1600, core_visibility="900 m"),
    ]
    result = passage(weather={"fog": fog}, keep=SEES, land=land)
    assert voyage(result)["outcome"] == "arrived" and voyage(result)["min_visibility_m"] > 800
    assert voyage(result)["notes"][0] == {"elapsed_s": 0, "text": "No safe route. The least bad breaks keep."}


def test_it_says_when_a_deadline_cannot_be_met_and_still_avoids_the_fog(passage, bank):
    requirements = {"sees": {"always": SEES}, "soon": {"eventually": "arrived", "within": "1 h"}}
    result = passage(weather={"fog": [bank((0, 15_000))]}, requirements=requirements)
    assert result.failures == ["soon failed"] and "too late" in voyage(result)["notes"][0]["text"]


@pytest.mark.parametrize(
    "keep",
    [
        {"always": "speed <= 3 m/s", "when": "visibility < 2 km"},
        {"always": "speed <= 3 m/s or visibility >= 2 km"},
        {"always": "stopping_distance <= visibility / 2"},
    ],
)
@pytest.mark.parametrize("forecaster", ["oracle", "nwp"])
def test_it_slows_in_fog_that_it_cannot_go_round(passage, bank, strait, keep, forecaster):
    result = passage({"forecasters": [forecaster]}, {"fog": [bank((0, 15_000))]}, keep, land=strait(2500))
    assert result.passed and voyage(result)["min_visibility_m"] < 300
    assert voyage(result)["elapsed_s"] < 1.8 * STRAIGHT


def test_a_grace_lets_it_cross_a_bank_that_it_would_otherwise_go_round(passage, bank):
    keep, fog = (
        {"always": "visibility >= 3 km", "when": "visibility < 3 km"},
        {"fog": [bank((0, 15_000), 3000)]},
    )
    ample, short = (passage(weather=fog, keep=keep | {"grace": grace}) for grace in ("40 min", "5 min"))
    assert ample.passed and short.passed
    assert voyage(ample)["elapsed_s"] < 1.001 * STRAIGHT < 1.01 * STRAIGHT < voyage(short)["elapsed_s"]


@pytest.mark.parametrize("keep", ["wind < 25 kn", "wave_height <= 1 m", "rain < 1 mm/h"])
def test_it_keeps_any_limit_that_a_storm_would_break(passage, bank, keep):
    storm = {"storms": [bank((500, 15_000), 3000, peak_wind="45 kn")]}
    assert passage(weather=storm, keep=keep).passed
    assert not passage({"agent": "follow-route"}, storm, keep).passed


def test_least_fuel_is_the_steady_speed_that_just_meets_the_deadline(passage):
    deadline = {"eventually": "arrived", "within": "2 h"}
    result = passage({"agent": "planner:objective=fuel"}, keep=deadline)
    steady = passage({"agent": "follow-route", "speed": f"{STRAIGHT * 6 / voyage(result)['elapsed_s']} m/s"})
    assert result.passed and voyage(result)["elapsed_s"] > 0.95 * 7200
    assert voyage(result)["fuel_kg"] < 1.02 * voyage(steady)["fuel_kg"]


def test_it_slows_to_stay_within_a_budget_of_fuel(passage):
    budget = 0.6 * voyage(passage())["fuel_kg"]
    result = passage(keep=f"fuel <= {budget} kg")
    assert result.passed and voyage(result)["fuel_kg"] > 0.9 * budget


def test_least_risk_gives_a_wider_berth_and_needs_no_requirement(passage, bank):
    fog = {"fog": [bank((0, 15_000))]}
    quick, safe = passage(weather=fog, keep=SEES), passage({"agent": "planner:objective=risk"}, fog)
    assert voyage(safe)["min_visibility_m"] > 3 * voyage(quick)["min_visibility_m"] > 3000


def test_readings_save_it_from_a_bank_that_the_forecast_lacks(passage, bank):
    class Rosy(Forecaster):
        name, leads = "rosy", (6 * 3600.0,)

        def predict(self, readings):
            return {"visibility": np.full((len(readings.sites), 1), 20e3)}

    ship = {"drones": {"bearings": [0, 90, 270], "offset": "1 mi", "ideal": True}}
    for name in ("none", "persistence", "rosy"):
        result = passage(
            ship | {"forecasters": [name]}, {"fog": [bank((0, 15_000), 3000)]}, SEES, plugins=[Rosy]
        )
        assert result.passed, name


def test_it_slows_for_the_worst_quantile_of_a_site_forecast(passage):
    class Unsure(Forecaster):
        name, leads, quantiles = "unsure", (60.0, 3600.0), (0.1, 0.5, 0.9)

        def predict(self, readings):
            return {"visibility": np.broadcast_to([300, 20e3, 20e3], (len(readings.sites), 2, 3))}

    keep = {"always": "speed <= 3 m/s", "when": "visibility < 1 km"}
    result = passage({"forecasters": ["unsure"]}, keep=keep, plugins=[Unsure])
    assert result.track["speed_ms"].median() == pytest.approx(3, abs=0.2)


def storm_field(agent, forecaster, seeds):
    compiled = open_scenario("storm-field", agent=agent, forecasters=[forecaster])
    return Engine(compiled.setup, compiled.draw(seeds).worlds)


@pytest.mark.parametrize(
    ("forecaster", "share", "longer"), [("oracle", 0, 1.01), ("nwp", 0.2, 1.05), ("nwp:members=6", 0.2, 1.07)]
)
def test_in_the_storm_field_it_is_far_safer_than_the_route_for_little_time(forecaster, share, longer):
    held, planned = (storm_field(agent, forecaster, range(24)) for agent in ("follow-route", "planner"))
    held.run(), planned.run()
    broke, times = zip(
        *(((final_margins(e.worlds) < 0).sum(0), e.worlds.ships["ended_at"].mean()) for e in (held, planned)),
        strict=True,
    )
    assert broke[0][0] > 10 and (broke[1] <= share * broke[0]).all()
    assert times[1] < longer * times[0]


def test_its_margin_allows_for_replayed_weather_being_misplaced():
    broke = []
    for agent in ("planner", "planner:margin=0"):
        compiled = open_scenario("replay/hard", agent=agent)
        worlds = compiled.draw(range(20)).worlds
        Engine(compiled.setup, worlds).run()
        broke.append((final_margins(worlds) < 0).any(axis=1).sum())
    assert 3 * broke[0] < broke[1]


def test_a_voyage_is_the_same_alone_in_a_batch_and_after_copying():
    def start(seeds):
        compiled = open_scenario("coastal-fog", agent="planner")
        return Engine(compiled.setup, compiled.draw(seeds).worlds)

    alone, batch = start([3]), start([1, 3])
    for _ in range(5):
        batch.step()
    saved = pickle.dumps(batch)
    engines = [alone, batch, copy.deepcopy(batch), pickle.loads(saved)]
    for engine in engines:
        engine.run()
    assert len({engine.worlds.ships["fuel"][-1, 0] for engine in engines}) == 1
    assert len(saved) < 20e6  # the coastline is not in it


@pytest.mark.parametrize(
    ("agent", "words"),
    [("planner:objective=speed", "'time', 'fuel' or 'risk'"), ("planner:margin=-1", "from 0 to 10")],
)
def test_a_bad_option_is_explained(agent, words):
    with pytest.raises(InputError, match=words):
        open_scenario("storm-field", agent=agent)
