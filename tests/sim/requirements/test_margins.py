"""Signed margins against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

from offing.scenarios import run
from offing.sim.land import Area

NORTH = {"route": [(0, 0), (0, 20_100)], "speed": "5 m/s", "arrival_radius": "100 m"}  # 4,000 s
BANK = {
    "position": (0, 10_000),
    "core_radius": "1 km",
    "influence_radius": "4 km",
    "core_visibility": "500 m",
}
FOG = {"fog": [BANK]}

# Visibility is under 2 km within this many metres of the bank's centre.
THICK = 1000 + 3000 / math.log(20) * math.log(19_500 / 18_000)


@pytest.fixture
def judge(sail):
    def verdict(requirement, weather=None, ship=NORTH, **keys):
        return sail(ship, weather, requirements={"it": requirement}, **keys).requirements["it"]

    return verdict


@pytest.mark.parametrize(
    ("condition", "margin", "unit"),
    [
        ("visibility >= 2 km", -1500, "m"),
        ("visibility > 100 m", 400, "m"),
        ("visibility < 25 km", 5000, "m"),
        ("wind < 10 m/s", 4, "m/s"),
        ("wave_height <= 1 m", 1 - 0.21 * 36 / 9.80665, "m"),
        ("speed <= 4 m/s", -1, "m/s"),
        ("rain < 3.6 mm/h", 1e-6, "m/s"),
        ("stopping_distance <= visibility / 2 - 100 m", 150 - 650 * (5 / (12 * 1852 / 3600)) ** 2, "m"),
        ("land_distance >= 1 km", 99_000, "m"),
        ("traffic_distance >= 1 km", 999_000, "m"),
        ("speed <= 6 m/s and wind <= 9 m/s", 1, "m/s"),
        ("speed <= 4 m/s or wind <= 9 m/s and speed < 7 m/s", 2, "m/s"),
        ("underway", 0.5, ""),
    ],
)
def test_always_has_the_least_margin_of_the_voyage(judge, condition, margin, unit):
    verdict = judge({"always": condition}, FOG | {"wind": {"speed": "6 m/s", "from": 90}})
    assert (verdict["margin"], verdict["unit"]) == (approx(margin, rel=1e-3), unit)
    assert verdict["passed"] is (margin > 0)


def test_the_fuel_margin_is_taken_at_the_exact_arrival(sail):
    result = sail(NORTH, requirements={"it": {"always": "fuel <= 1 t"}})
    assert result.requirements["it"]["margin"] == approx(1000 - result.vessels["ship"]["fuel_kg"], abs=1e-3)


@pytest.mark.parametrize(
    ("condition", "passed"),
    [
        *(
            (text, True)
            for text in ("speed <= 11.3 kn", "speed >= 11.3 kn", "wind <= 17 kn", "wind >= 17 kn")
        ),
        *((text, True) for text in ("visibility >= 0.3 mi", "current <= 0.7 kn", "rain <= 0 mm/h")),
        *(
            (text, False)
            for text in ("speed < 11.3 kn", "wind > 17 kn", "visibility > 0.3 mi", "rain < 0 mm/h")
        ),
    ],
)
def test_a_value_on_its_bound_meets_only_an_inclusive_comparison(judge, condition, passed):
    weather = {"wind": {"speed": "17 kn", "from": 133}, "current": {"speed": "0.7 kn", "toward": 17}}
    weather["fog"] = [BANK | {"core_visibility": "0.3 mi"}]
    assert judge({"always": condition}, weather, NORTH | {"speed": "11.3 kn"})["passed"] is passed


@pytest.mark.parametrize("step", ["5 min", "1 h"])
@pytest.mark.parametrize("radius", [2, 30])
@pytest.mark.parametrize("moves", [False, True], ids=["ship passes", "fog passes"])
def test_a_small_fog_core_between_samples_is_found(sail, step, radius, moves):
    bank = BANK | {"position": (0, 5437), "core_radius": f"{radius} m", "influence_radius": f"{2 * radius} m"}
    bank["motion"] = {"speed": "20 m/s", "toward": 180} if moves else None
    requirements = {"it": {"always": "visibility >= 1 km"}}
    result = sail({} if moves else NORTH, {"fog": [bank]}, requirements=requirements, step=step)
    assert result.requirements["it"]["margin"] == approx(-500, abs=1)
    assert result.vessels["ship"]["min_visibility_m"] == approx(500, abs=1)


def test_a_brief_fog_between_steps_is_found(judge):
    brief = BANK | {"position": (0, 0), "onset": "377 s", "lifetime": "1 min"}
    verdict = judge({"always": "visibility >= 1 km"}, {"fog": [brief]}, {})
    assert (verdict["margin"], verdict["margin_at_s"]) == approx((-500, 407), abs=2)


def test_a_violation_is_timed(sail):
    result = sail(NORTH, FOG, requirements={"it": {"always": "visibility >= 2 km"}})
    began, ended = result.events.query("subject == 'it'")["elapsed_s"]
    assert (began, ended) == approx(((10_000 - THICK) / 5, (10_000 + THICK) / 5), abs=3)
    assert result.requirements["it"]["violated_for_s"] == approx(ended - began)
    assert result.failures == ["it failed"]


@pytest.mark.parametrize("grace", [0, 200, 2 * THICK / 5 - 8, 2 * THICK / 5 + 8])
def test_when_binds_only_after_its_grace(judge, grace):
    verdict = judge({"always": "speed <= 4 m/s", "when": "visibility < 2 km", "grace": f"{grace} s"}, FOG)
    bound_for = max(2 * THICK / 5 - grace, 0)
    assert (verdict["passed"], verdict["exercised"]) == (not bound_for, bool(bound_for))
    assert verdict["violated_for_s"] == approx(bound_for, abs=5)


def test_the_grace_starts_again_each_time(judge):
    twice = {"fog": [BANK | {"position": (0, north)} for north in (4000, 16_000)]}
    verdict = judge({"always": "speed <= 4 m/s", "when": "visibility < 2 km", "grace": "600 s"}, twice)
    assert (verdict["passed"], verdict["exercised"], verdict["margin"]) == (True, False, None)


@pytest.mark.parametrize(("within", "margin"), [("5000 s", 1000), ("3990 s", -10), (None, 3200)])
def test_the_margin_of_arriving_is_the_time_to_spare(judge, within, margin):
    verdict = judge({"eventually": "arrived", "within": within})
    assert (verdict["margin"], verdict["unit"], verdict["passed"]) == (
        approx(margin, abs=0.05),
        "s",
        margin > 0,
    )


def test_never_arriving_fails_by_the_sailing_left(judge):
    assert judge({"eventually": "arrived"}, duration="3000 s")["margin"] == approx(-1000, rel=0.03)


@pytest.mark.parametrize("within", [1500, 1790, 2000])
def test_eventually_has_the_best_margin_up_to_its_deadline(judge, within):
    verdict = judge({"eventually": "visibility <= 2 km", "within": f"{within} s"}, FOG)
    least = 20_000 - 19_500 * 20 ** -(max(9000 - 5 * within, 0) / 3000)
    assert verdict["margin"] == approx(2000 - least, abs=30)
    assert verdict["passed"] is (least < 2000)


def test_nothing_after_the_arrival_or_before_the_start_is_judged(judge):
    small = BANK | {"core_radius": "50 m", "influence_radius": "60 m"}
    fog = [
        small | {"position": (0, 20_200)},
        small | {"position": (0, 0), "onset": "-1 h", "lifetime": "59 min"},
    ]
    assert judge({"always": "visibility >= 19 km"}, {"fog": fog}, spin_up="1 h")["margin"] == approx(1000)


def test_a_requirement_can_name_another_vessel(judge):
    other = {"name": "fast", "route": [(9000, 0), (9000, 9000)], "speed": "7 m/s"}
    verdict = judge({"always": "speed <= 6 m/s", "vessel": "fast"}, others=[other])
    assert (verdict["margin"], verdict["vessel"]) == (approx(-1), "fast")


@pytest.mark.parametrize("off", [20, 3000])
def test_land_distance_finds_the_nearest_rock(judge, rectangles, off):
    verdict = judge({"always": "land_distance >= 100 m"}, land=rectangles("rock", (off, 5437, off + 3, 5440)))
    assert verdict["margin"] == approx(off - 100, abs=0.5)


def test_a_waiting_ship_is_judged_and_is_not_underway(judge):
    ship = NORTH | {"depart": {"when": "visibility > 50 km", "wait": "30 min"}}
    fog = {"fog": [BANK | {"position": (0, 0)}]}
    assert judge({"always": "visibility >= 1 km"}, fog, ship)["margin"] == approx(-500)
    assert not judge({"always": "visibility >= 1 km", "when": "underway"}, fog, ship)["exercised"]
    assert not judge({"eventually": "arrived"}, fog, ship)["passed"]


@pytest.mark.parametrize(
    ("requirement", "passed"),
    [
        ({"always": "visibility >= 5 km", "when": "visibility >= 5 km"}, True),
        (
            {"always": "visibility <= 3 km or wind > 9 m/s", "when": "visibility < 2 km and speed > 1 kn"},
            True,
        ),
        ({"always": "arrived", "when": "arrived"}, True),
        ({"always": "not arrived", "when": "not arrived"}, True),
        ({"always": "fuel >= 1 kg", "when": "arrived"}, True),
        ({"always": "speed <= 1 m/s", "when": "arrived"}, False),
        ({"always": "speed <= 1 m/s", "when": "arrived", "grace": "1 s"}, True),
        ({"always": "fuel >= 1 kg", "grace": "10 min"}, True),
        ({"eventually": "arrived and speed > 1 m/s", "within": "3999 s"}, False),
        ({"eventually": "arrived and speed > 1 m/s", "within": "4001 s"}, True),
    ],
)
def test_nothing_is_made_up_between_two_samples(judge, requirement, passed):
    assert judge(requirement, FOG)["passed"] is passed


def test_a_margin_on_arrival_is_taken_at_the_arrival(sail):
    result = sail(NORTH, requirements={"it": {"always": "fuel >= 1 kg", "when": "arrived"}})
    assert result.requirements["it"]["margin"] == approx(result.vessels["ship"]["fuel_kg"] - 1, abs=0.01)


@pytest.mark.parametrize(("within", "passed"), [(395, False), (399, False), (401, True)])
def test_a_sudden_fog_counts_only_from_its_onset(judge, within, passed):
    fog = {"fog": [BANK | {"position": (0, 0), "onset": "400 s"}]}
    assert judge({"eventually": "visibility < 10 km", "within": f"{within} s"}, fog, {})["passed"] is passed


def test_a_margin_at_the_edge_of_when_follows_the_curve_of_the_weather(judge):
    verdict = judge({"always": "visibility >= 1 km", "when": "fuel >= 0 kg", "grace": "2210 s"}, FOG)
    assert verdict["margin"] == approx(19_000 - 19_500 * 20 ** (-50 / 3000), abs=30)


@pytest.mark.parametrize("limit", [400, 1500, 4000])
def test_land_distance_on_the_real_coast_matches_a_dense_search(limit):
    result = run(
        "messina", overrides={"requirements.keeps-off-the-coast.always": f"land_distance >= {limit} m"}
    )
    path, verdict = result.path, result.requirements["keeps-off-the-coast"]
    times = np.arange(0, path["elapsed_s"].iloc[-1], 0.5)
    distance = Area.world().distance(
        *(np.interp(times, path["elapsed_s"], path[axis]) for axis in ("lat", "lon"))
    )
    assert verdict["margin"] == approx(distance.min() - limit, abs=3)
    assert verdict["violated_for_s"] == approx(0.5 * (distance < limit).sum(), abs=10)
