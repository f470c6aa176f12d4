"""The reactive agent in weather. Land, zones and traffic are tested with the planner's."""

import pytest

from offing.scenarios import open_scenario
from offing.sim.engine import Engine
from offing.sim.requirements.verdicts import final_margins

SHIP = {"agent": "reactive", "drones": {"bearings": [0, 90, 180, 270], "offset": "1 mi"}}
SEES = "visibility >= 1 km"


def test_it_makes_no_use_of_a_forecast(passage, bank):
    fog = {"fog": [bank((0, 15_000))]}
    blind, told = (passage(SHIP | {"forecasters": [name]}, fog, SEES) for name in ("none", "oracle"))
    assert blind.track.equals(told.track)


@pytest.mark.parametrize("east", [-2000, 2000])
def test_its_drones_show_it_the_shorter_way_round_a_bank(passage, bank, east):
    ship = SHIP | {"drones": SHIP["drones"] | {"ideal": True}}
    result = passage(ship, {"fog": [bank((east, 15_000), 3000)]}, SEES)
    assert result.passed and result.track["lon"].mean() * east < 0


@pytest.mark.parametrize("lat", [30, -30])
@pytest.mark.parametrize("side", [-1, 1])
def test_with_drones_grounded_the_wind_tells_it_where_a_storm_lies(passage, bank, lat, side):
    storm = bank({"lat": lat + 0.25, "lon": 0.045 * side}, 6000, peak_wind="45 kn", core_visibility="8 km")
    ship = SHIP | {"route": [{"lat": lat, "lon": 0}, {"lat": lat + 0.5, "lon": 0}]}
    ship["drones"] = SHIP["drones"] | {"max_wind": "1 kn"}
    result = passage(ship, {"storms": [storm], "wind": {"speed": "6 kn", "from": 0}}, "wind < 34 kn")
    assert result.passed and result.track["lon"].mean() * side < 0


def test_without_requirements_it_keeps_out_of_very_poor_visibility(passage, bank):
    result = passage(SHIP, {"fog": [bank((0, 15_000), 3000)]})
    assert result.passed and result.vessels["ship"]["min_visibility_m"] > 1000


def test_it_slows_in_fog_that_is_everywhere(passage):
    keep = {"always": "stopping_distance <= visibility / 2", "grace": "5 min"}
    result = passage(SHIP, {"clear_visibility": "500 m"}, keep)
    assert result.passed
    assert result.track["speed_ms"].median() == pytest.approx(6.173 * (250 / 650) ** 0.5, rel=0.15)


@pytest.mark.parametrize("fault", ["dead", "stuck"])
def test_with_its_own_sensors_failed_it_still_arrives(passage, bank, fault):
    faults = [{"at": "0 s" if fault == "dead" else "40 min", "fault": fault}]
    result = passage({"agent": "reactive", "faults": faults}, {"fog": [bank((0, 15_000))]})
    assert result.passed


def test_in_the_storm_field_it_breaks_the_limits_far_less_often_than_the_route():
    broke = {}
    for agent in ("follow-route", "reactive"):
        compiled = open_scenario("storm-field", agent=agent, forecasters=["none"])
        worlds = compiled.draw(range(30)).worlds
        Engine(compiled.setup, worlds).run()
        broke[agent] = (final_margins(worlds) < 0).sum(axis=0)
    assert broke["follow-route"][0] > 10 and (broke["reactive"] <= 0.4 * broke["follow-route"]).all()
