"""A vessel that is bound for a port, leaves one, or passes a channel."""

import copy
import pickle

import numpy as np
import pytest

from offing.agents import Agent, Order
from offing.scenarios import open_scenario, run
from offing.scenarios.batch import sail
from offing.sim.engine import Engine
from offing.sim.errors import InputError

HOUR = 3600
HOTEL_RATE = 50 * 0.170  # kg an hour: a coaster's 50 kW at 170 g/kWh
LATE = {"ideal": True, "latency": "77 s"}


def times(result, kind):
    return result.events.query(f"event == '{kind}'")["elapsed_s"].tolist()


@pytest.mark.parametrize("step", ["37 s", "1 h"])
def test_waiting_is_exact_and_burns_only_the_hotel_load(port_call, step):
    port, ship = {"pilotage": "20 min", "sensors": LATE}, {"speed": "5.9 m/s"}
    free = run(port_call(ship=ship | {"to": None}, step=step)).vessels["ship"]
    result = run(port_call((-1, 5, 300), port=port, ship=ship, step=step))
    found, waited = result.vessels["ship"], 5 * HOUR + 77 - 64_800 / 5.9
    assert (found["outcome"], found["elapsed_s"], free["waiting_s"]) == (
        "arrived",
        5 * HOUR + 77 + 1200,
        None,
    )
    assert [found["waiting_s"], found["late_s"]] == pytest.approx([waited, waited], abs=0.1)
    assert found["waiting_fuel_kg"] == pytest.approx(HOTEL_RATE * waited / HOUR, rel=1e-4)
    assert found["sailing_fuel_kg"] == pytest.approx(free["fuel_kg"], rel=1e-5)
    assert found["fuel_kg"] == pytest.approx(free["fuel_kg"] + HOTEL_RATE * (waited + 1200) / HOUR, rel=1e-5)
    assert found["distance_m"] == pytest.approx(64_800, abs=1)
    assert not result.track.query("elapsed_s > 11000")["speed_ms"].any()


def test_an_open_port_changes_nothing(port_call):
    channel = {"name": "strait", "position": (0, -30_000)}
    ports = [{"name": "haven", "position": (0, 0)}, channel]
    free, called = run(port_call(ship={"to": None})), run(port_call(ship={"via": "strait"}, ports=ports))
    assert free.track.equals(called.track) and called.vessels["ship"]["waiting_s"] == 0


def test_a_ship_that_is_never_let_in_times_out(port_call):
    found = run(port_call((-1, 30, 300))).vessels["ship"]
    assert (found["outcome"], found["late_s"]) == ("timeout", None)
    assert found["waiting_s"] == pytest.approx(21 * HOUR, abs=0.1)


@pytest.mark.parametrize("step", ["20 s", "5 min"])
def test_a_channel_holds_a_ship_at_its_radius_and_then_lets_it_sail_on(port_call, step):
    route = [(0, -65_000), (0, -39_500), (20_000, -39_500)]
    port = {"position": (0, -39_000), "radius": "1 km", "sensors": LATE, "pilots": 1, "pilotage": "1 h"}
    ship = {"route": route, "to": None, "via": "haven"}
    free, result = (run(port_call(*fog, port=port, ship=ship, step=step)) for fog in ([], [(-1, 2, 300)]))
    assert times(result, "queued") == pytest.approx([25_000 / 6], abs=0.1)
    assert times(result, "admitted") == [2 * HOUR + 77] and times(result, "waypoint_passed")[0] > 2 * HOUR
    assert len(times(result, "waypoint_passed")) == 1
    held = result.track.query("4500 <= elapsed_s <= 7200")
    assert held["distance_m"].to_numpy() == pytest.approx(25_000, abs=1) and not held["speed_ms"].any()
    # Gathering way from rest loses half of the time that it takes.
    lost = 0.5 * 6 / result.worlds.ships["acceleration"].item()
    later = result.vessels["ship"]["elapsed_s"] - free.vessels["ship"]["elapsed_s"]
    assert later == pytest.approx(2 * HOUR + 77 - 25_000 / 6 + lost, abs=5)


def test_a_wait_within_one_tick_is_exact_too(port_call):
    port = {"position": (0, -42_800), "radius": "240 m", "sensors": LATE}  # reached after 3,660 s
    found = run(port_call((-1, 1, 300), port=port, ship={"to": None, "via": "haven"})).vessels["ship"]
    assert [found["waiting_s"], found["elapsed_s"]] == pytest.approx([17, 3 * HOUR + 17], abs=0.1)


def test_a_ship_leaves_when_the_port_opens_and_after_its_own_rule(port_call):
    ship, port = {"to": None, "from": "haven"}, {"pilotage": "10 min", "sensors": LATE}
    result = run(port_call((-1, 2, 300), port=port, ship=ship))
    found, lost = result.vessels["ship"], 3 / result.worlds.ships["acceleration"].item()
    assert times(result, "departed") == [found["delay_s"]] == [found["waiting_s"]] == [2 * HOUR + 77]
    assert found["elapsed_s"] == pytest.approx(5 * HOUR + 677 + lost, abs=1)

    careful = ship | {"depart": {"when": "visibility >= 5 km", "wait": "6 h"}}
    found = run(port_call((-1, 2, 300), (2, 4, 3000), port=port, ship=careful)).vessels["ship"]
    assert (found["delay_s"], found["waiting_s"]) == (4 * HOUR, 0)
    assert run(port_call((-1, 30, 300), ship=ship)).vessels["ship"]["outcome"] == "cancelled"


def test_an_agent_holds_a_departure_by_ordering_a_stop(port_call):
    class Idler(Agent):
        name = "idler"

        def act(self, view):
            return Order(0.0 if view.time < HOUR else None)

    found = run(port_call(ship={"to": None, "from": "haven"}), agent=Idler).vessels["ship"]
    assert (found["delay_s"], found["waiting_s"], found["outcome"]) == (HOUR, 0, "arrived")


def test_a_short_crossing_still_waits_for_its_second_port(port_call):
    ports = [
        {"name": "quay", "position": (0, -900), "closes_under": "1 m"},
        {"name": "haven", "position": (0, 0)},
    ]
    path = port_call((-1, 1, 300), ship={"route": [(0, -500), (0, 0)], "from": "quay"}, ports=ports)
    found = run(path).vessels["ship"]
    assert [found["elapsed_s"], found["distance_m"]] == pytest.approx([HOUR, 300], abs=1)


def test_ships_at_one_anchorage_do_not_collide(port_call):
    second = {"route": [(0, -70_000), (0, 0)], "arrival_radius": "200 m", "speed": "6 m/s", "to": "haven"}
    result = run(port_call((-1, 5, 300), others=[second]))
    assert [one["outcome"] for one in result.vessels.values()] == ["arrived", "arrived"]


@pytest.mark.parametrize("call", [{"to": "haven"}, {"to": None, "via": "haven"}])
def test_nor_does_one_that_comes_up_in_the_tick_in_which_another_is_let_go(port_call, call):
    second = {"route": [(0, -108_500), (0, 0)], "arrival_radius": "200 m", "speed": "6 m/s"} | call
    port = {"radius": "250 m", "sensors": {"ideal": True, "latency": "280 s"}}
    events = run(port_call((-1, 5, 300), port=port, ship=call, others=[second])).events
    assert 5 * HOUR < events.query("event == 'queued'")["elapsed_s"].max() < 5 * HOUR + 280
    assert not (events.query("event == 'collided'")["elapsed_s"] <= 5 * HOUR + 280).any()


def test_requirements_see_the_wait_and_that_it_is_not_under_way(port_call):
    requirements = {
        "patience": {"always": "waiting <= 30 min"},
        "sees": {"always": "visibility >= 1 km", "when": "underway"},
        "berths": {"eventually": "arrived", "within": "6 h"},
    }
    path = port_call(
        (2.5, 3.5, 1100),
        (3.5, 4.5, 300),
        (4.5, 5, 1100),
        requirements=requirements,
        port={"closes_under": "2 km", "pilotage": "15 min"},
    )
    found = run(path).requirements
    assert [found["patience"]["margin"], found["patience"]["violated_for_s"]] == pytest.approx(
        [-5400, 6300], abs=0.1
    )
    assert found["sees"]["passed"] and found["berths"]["margin"] == 2700


@pytest.mark.parametrize("agent", ["planner:objective=fuel", "ppo"])
def test_other_agents_reach_their_berth(port_call, agent):
    rules = {"patience": {"always": "waiting <= 9 h"}, "berths": {"eventually": "arrived", "within": "6 h"}}
    ports = [
        {"name": "haven", "position": (0, 0), "pilotage": "1 h"},
        {"name": "quay", "position": (0, -65_000)},
    ]
    result = run(port_call((-1, 1, 300), ship={"from": "quay"}, ports=ports, requirements=rules), agent=agent)
    assert result.passed and result.vessels["ship"]["delay_s"] == HOUR


def test_a_world_is_the_same_alone_in_a_batch_after_a_reset_and_in_a_copy(port_call):
    port = {
        "berths": 3,
        "stay": "2 h",
        "pilots": 1,
        "pilotage": "10 min",
        "arrivals_every": "1 h",
        "sensors": {},
    }
    ship = {"agent": "just-in-time", "forecasters": "oracle", "route": [(0, -20_000), (0, 0)]}
    compiled = open_scenario(port_call((-1, 1, 300), (1, 2, 1000), port=port, ship=ship))
    batch = compiled.draw(np.arange(5)).worlds
    sail(compiled, batch)
    engine = Engine(compiled.setup, compiled.draw([11, 12]).worlds)
    engine.step()
    engine.reset(np.array([1]), compiled.draw([3]).worlds)
    engine.step()
    assert len(set(batch.ships["ended_at"][:, 0])) > 2
    for one in (pickle.loads(pickle.dumps(engine)), copy.deepcopy(engine), engine):
        one.run()
        for field in batch.ships.dtype.names:
            np.testing.assert_array_equal(one.worlds.ships[field][1], batch.ships[field][3], field)
    assert run(compiled.scenario.source.path, seed=3).vessels["ship"]["fuel_kg"] == batch.ships["fuel"][3, 0]


@pytest.mark.parametrize(
    ("port", "ship", "message"),
    [
        ({}, {"to": "heaven"}, r"vessels\.0\.to.*Did you mean 'haven'"),
        ({}, {"route": [(0, 0)]}, "fixed station"),
        ({"reopens_over": "900 m"}, {}, "less than closes_under"),
        ({"berths": 2}, {}, "Give the stay"),
        ({"stay": "2 h"}, {}, "goes with berths"),
        ({"pilots": 2}, {}, "Give the pilotage"),
        ({"berths": 201, "stay": "1 h"}, {}, "out of range"),
        ({"berths": 2, "stay": "5 h", "arrivals_every": "2 h"}, {}, r"keep 2\.5 berths busy"),
        ({"sensors": {"visibility": {"cap": "800 m"}}}, {}, "never read enough"),
        ({"faults": [{"at": "1 h", "fault": "lost"}]}, {}, "Only a drone"),
        ({"warm_up": "5 d"}, {}, "warm_up"),
    ],
)
def test_contradictions_are_named(port_call, port, ship, message):
    with pytest.raises(InputError, match=message):
        run(port_call(port=port, ship=ship))


@pytest.mark.parametrize(
    ("ship", "east", "warning"),
    [
        ({}, 150_000, None),
        ({}, 250_000, "ends 25"),
        ({"from": "haven", "to": None}, 190_000, "starts 201 km from haven"),
        ({"via": "haven", "to": None}, 3000, None),
        ({"via": "haven", "to": None}, 4000, "never comes within"),
    ],
)
def test_a_port_that_is_off_the_route_is_warned_of(port_call, caplog, ship, east, warning):
    open_scenario(port_call(port={"position": (east, 0)}, ship=ship)).draw([0])
    assert [warning in message for message in caplog.messages] == ([True] if warning else [])
