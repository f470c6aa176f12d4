"""The search and refinement against routing problems whose best times are known."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from offing.agents import plan_route
from offing.scenarios import InputError

PROBLEMS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/routing.py"))["PROBLEMS"]


@pytest.mark.parametrize(("angle", "mirrored"), [(0, False), (2.1, False), (4.4, True)])
@pytest.mark.parametrize("name", PROBLEMS)
def test_it_comes_within_a_thousandth_of_the_best_time(name, angle, mirrored):
    problem = PROBLEMS[name].turned(angle, mirrored)
    route = problem.plan()
    places, sailed = route.x + 1j * route.y, problem.passage_time(route)
    assert places[[0, -1]] == pytest.approx([problem.start, problem.goal], abs=1e-5)
    assert 0.9999 < sailed / problem.best < 1.001
    assert route.time[-1] == pytest.approx(sailed, rel=2e-4)


def test_a_uniform_current_gives_the_triangle_of_velocities_in_any_units():
    route = plan_route(lambda x, y, t: (0, 3), (100, 50), (4100, 50), speed=5)
    assert route.time[-1] == pytest.approx(4000 / 4, rel=1e-4)
    assert route.y == pytest.approx(50, abs=10)


def test_it_outlasts_a_foul_tide_that_is_stronger_than_the_ship():
    # Heading straight for the goal is best, and x = t − 2t + t²/2 reaches 1.5 at t = 3.
    route = plan_route(lambda x, y, t: (t - 2, 0), (0, 0), (1.5, 0))
    assert 3 <= route.time[-1] < 3.2
    assert -0.65 < route.x.min() <= -0.5


@pytest.mark.parametrize(
    ("current", "goal", "words"),
    [
        (lambda x, y, t: (-2, 0), (1, 0), "No route"),
        (lambda x, y, t: (0, 0), (0, 0), "two different points"),
        (lambda x, y, t: (np.where(x > 0.5, np.nan, 0), 0), (1, 0), "finite"),
    ],
)
def test_an_impossible_problem_is_refused(current, goal, words):
    with pytest.raises(InputError, match=words):
        plan_route(current, (0, 0), goal)


@pytest.mark.parametrize(("degrees", "speed", "step"), [(0.05, 4, "2 min"), (1, 6, "1 h")])
def test_a_ship_sails_the_four_vortices_from_a_file_within_a_hundredth(sail, netcdf, degrees, speed, step):
    problem, unit = PROBLEMS["Four vortices"], degrees * 111_000
    best = problem.best * unit / speed

    def flow(hours, lat, lon):
        return speed * problem.current((lon * 111_319 + 1j * lat * 110_574) / unit, 0)

    axis = np.linspace(-1, 7, 129) * degrees
    parts = {"eastward": lambda *at: flow(*at).real, "northward": lambda *at: flow(*at).imag}
    file = netcdf((0, 99), axis, axis, **{f"{way}_sea_water_velocity": part for way, part in parts.items()})
    route = [{"lat": 0, "lon": 0}, {"lat": 2 * unit / 110_574, "lon": 6 * unit / 111_319}]
    ship = {"route": route, "speed": f"{speed} m/s", "arrival_radius": "30 m", "agent": "planner"}
    result = sail(
        ship | {"forecasters": ["oracle"]}, {"replay": [file]}, duration=f"{1.5 * best} s", step=step
    )
    assert result.vessels["ship"]["outcome"] == "arrived"
    assert result.vessels["ship"]["elapsed_s"] == pytest.approx(best, rel=0.01)
