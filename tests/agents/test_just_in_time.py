"""The agent that paces a ship to a port's opening."""

import numpy as np
import pytest
from scipy.optimize import minimize

from offing.agents.just_in_time.pacing import best_pace
from offing.scenarios import run

HOUR = 3600


def sailed(path, agent="just-in-time", forecaster="oracle"):
    return run(path, agent=agent, forecasters=[forecaster]).vessels["ship"]


def test_knowing_the_opening_it_arrives_then_at_a_steady_speed(port_call):
    path = port_call((-1, 5, 300))
    paced, steady = sailed(path), sailed(port_call(ship={"speed": "3.6 m/s"}), "follow-route")
    assert paced["elapsed_s"] == pytest.approx(5 * HOUR, abs=30) and paced["waiting_s"] < 300
    assert paced["fuel_kg"] == pytest.approx(steady["fuel_kg"], rel=0.02)


@pytest.mark.parametrize(
    ("spells", "forecaster"), [([], "oracle"), ([(-1, 2, 300)], "oracle"), ([(-1, 5, 300)], "none")]
)
def test_it_keeps_full_speed_if_it_sees_no_wait_ahead(port_call, spells, forecaster):
    path = port_call(*spells)
    assert sailed(path, forecaster=forecaster)["fuel_kg"] == pytest.approx(
        sailed(path, "follow-route")["fuel_kg"], rel=2e-3
    )


def test_it_slows_for_a_berth_that_is_taken(port_call):
    first = {"route": [(5000, -800), (5000, 0)], "to": "haven", "arrival_radius": "799 m"}
    found = sailed(port_call(port={"berths": 1, "stay": "5 h"}, others=[first]))
    assert found["elapsed_s"] == pytest.approx(5 * HOUR, abs=200) and found["waiting_s"] < 600


def test_it_stays_at_its_berth_while_even_its_slowest_speed_would_be_early(port_call):
    ports = [
        {"name": "haven", "position": (0, 0)},
        {"name": "quay", "position": (0, -65_000), "closes_under": "1 m"},
    ]
    found = sailed(port_call((-1, 12, 300), ship={"from": "quay"}, ports=ports), "just-in-time:slowest=3m/s")
    assert found["delay_s"] == pytest.approx(6 * HOUR, abs=0.7 * HOUR)
    assert found["elapsed_s"] == pytest.approx(12 * HOUR, abs=60)


def test_it_does_not_slow_beyond_its_deadline(port_call):
    path = port_call((-1, 4, 300), requirements={"berths": {"eventually": "arrived", "within": "4.5 h"}})
    assert run(path, agent="just-in-time", forecasters=["persistence"]).passed


@pytest.mark.parametrize("chance", [0.2, 0.5, 0.8])
def test_its_pace_is_the_best_for_a_choice_of_two_openings(chance):
    """The port opens after 1 or 6 h, for a passage of 3. An optimiser finds the best speed for each part."""

    def cost(speeds):
        first, hurried = speeds
        left = 3 - first
        early = left * hurried**2 + 3 * (1 + left / hurried)
        return first**3 + chance * early + (1 - chance) * left * (left / 5) ** 2

    best = minimize(cost, [0.8, 0.9], bounds=[(0.1, 1)] * 2).x[0]
    times = np.arange(0, 12.1, 0.25)
    opened = chance * (times >= 1) + (1 - chance) * (times >= 6)
    assert best_pace(times, opened, times[:, None], 0 * times, 3, 3, 0.1, False) == pytest.approx(
        best, abs=0.03
    )
