"""Drawing worlds: a seed and a named vector of uniforms."""

import numpy as np
import pytest
from pytest import approx

from offing.scenarios import InputError, open_scenario
from offing.sim.engine import Engine
from offing.sim.vessels.voyages import voyage_figures

SHIP = {"route": [(0, 0), (0, 10_100)], "arrival_radius": "100 m", "speed": {"uniform": ["2 m/s", "6 m/s"]}}
BANK = {"position": (0, 0), "core_radius": "1 km", "influence_radius": "9 km", "core_visibility": "1 km"}
SPEED = "vessels.0.speed"


def sailed(compiled, drawn):
    Engine(compiled.setup, drawn.worlds).run()
    return voyage_figures(drawn.worlds.ships[:, 0])


def test_drawn_values_are_the_ones_that_are_sailed(scenario_file):
    compiled = open_scenario(scenario_file(SHIP, duration={"uniform": ["30 min", "90 min"]}))
    drawn = compiled.draw(np.arange(200))
    expected = np.minimum(10_000 / drawn.parameters[SPEED], drawn.parameters["duration"])
    assert sailed(compiled, drawn)["elapsed_s"] == approx(expected, rel=1e-5)
    assert abs(np.corrcoef(drawn.uniforms[SPEED], drawn.uniforms["duration"])[0, 1]) < 0.2


def test_a_sampler_sets_some_uniforms_and_the_seed_decides_the_rest(scenario_file):
    compiled = open_scenario(scenario_file(SHIP, {"clear_visibility": {"uniform": ["1 km", "9 km"]}}))
    own, steered = compiled.draw([1, 2]), compiled.draw([1, 2], {SPEED: np.array([0.25, 0.75])})
    figures = sailed(compiled, steered)
    assert figures["elapsed_s"] == approx([10_000 / 3, 2000], rel=1e-5)
    assert figures["min_visibility_m"] == approx(own.parameters["weather.clear_visibility"])


@pytest.mark.parametrize(
    "uniforms",
    [{"vessels.0.sped": [0.5, 0.5]}, {SPEED: [0.5] * 3}, {SPEED: [0.5, 7]}, {SPEED: [0.5, np.nan]}],
)
def test_uniforms_that_fit_nothing_are_refused(scenario_file, uniforms):
    with pytest.raises(InputError, match=r"vessels\.0\.spe"):
        open_scenario(scenario_file(SHIP)).draw([1, 2], uniforms)


@pytest.fixture
def coastal(scenario_file, rectangles):
    """Half of the draws put the goal on land."""
    route = [(0, 0), {"lat": 0.1, "lon": {"uniform": [-0.05, 0.05]}}]
    weather = {"variability": 1, "fog": [BANK | {"count": 3, "core_radius": {"uniform": ["1 km", "12 km"]}}]}
    land = rectangles("land", (0, 10_000, 9000, 12_000))
    return open_scenario(scenario_file(SHIP | {"route": route}, weather, land=land))


def test_a_goal_drawn_on_land_is_redrawn_and_counted(coastal):
    drawn = coastal.draw(np.arange(40))
    assert (drawn.parameters["vessels.0.route.1.lon"] < 0).all()
    assert (drawn.parameters["weather.fog.0.core_radius"] < 9000).all()
    assert 0.5 < drawn.redraws.mean() < 1.8


def test_a_seed_and_its_reported_uniforms_give_the_same_world_even_after_a_redraw(coastal):
    first = coastal.draw(np.arange(12))
    again = coastal.draw(np.arange(12), first.uniforms)
    np.testing.assert_equal(sailed(coastal, again), sailed(coastal, first))


def test_a_route_that_no_draw_can_sail_is_refused(simulate, rectangles):
    route = [(0, 0), {"lat": 0.1, "lon": {"uniform": [0.01, 0.02]}}]
    with pytest.raises(InputError, match=r"(?s)None of \d+ draws for seed 4 .* on land"):
        simulate({"route": route}, land=rectangles("land", (0, 10_000, 9000, 12_000)), seed=4)


def test_a_repeated_waypoint_is_harmless_in_a_route_with_a_drawn_one(sail):
    route = [(0, 0), (0, 4000), (0, 4000), {"lat": 0.1, "lon": {"uniform": [0, 0.02]}}]
    assert sail({"route": route}).vessels["ship"]["outcome"] == "arrived"


@pytest.mark.parametrize("count", [0, {"poisson": 2}, {"uniform": [0, 3]}])
def test_a_count_decides_how_many_systems_there_are(scenario_file, count):
    compiled = open_scenario(scenario_file({"forecasters": ["nwp"]}, {"fog": [BANK | {"count": count}]}))
    drawn = compiled.draw(np.arange(50))
    expected = 1 / (1 / 20_000 + drawn.parameters.get("weather.fog.0.count", 0) * (1 / 1000 - 1 / 20_000))
    assert sailed(compiled, drawn)["min_visibility_m"] == approx(expected, rel=1e-5)


def test_more_copies_or_entries_leave_the_earlier_draws_alone(scenario_file):
    bank = BANK | {"onset": {"uniform": ["0 h", "1 h"]}}
    few, many = (
        open_scenario(scenario_file(weather=weather)).draw([3]).parameters["weather.fog.0.onset"][0]
        for weather in (
            {"fog": [bank | {"count": 2}]},
            {"fog": [bank | {"count": 5}, bank], "storms": [bank]},
        )
    )
    assert many[:2].tolist() == few.tolist() and len(set(many)) == 5


@pytest.mark.parametrize("seeds", [[-1], [1.5], [], [2**63], [[1]]])
def test_bad_seeds_are_refused(scenario_file, seeds):
    with pytest.raises(InputError, match="seed"):
        open_scenario(scenario_file()).draw(seeds)


def test_an_inner_waypoint_on_land_is_a_warning_and_on_a_strict_route_an_error(simulate, rectangles, caplog):
    land, waypoints = rectangles("island", (-500, 4000, 500, 5000)), [(0, 0), (0, 4400), (0, 9000)]
    simulate({"route": waypoints}, land=land)
    assert "will ground: waypoint 2 at" in caplog.text
    with pytest.raises(InputError, match=r"Waypoint 2 at .* is on land"):
        simulate({"route": {"waypoints": waypoints, "strict": True}}, land=land)
