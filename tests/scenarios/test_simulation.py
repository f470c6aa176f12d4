"""Users' own SimPy processes, and stepping a simulation by hand."""

import numpy as np
import pytest
from pytest import approx

from offing.agents import Agent, Order
from offing.scenarios import InputError

HULL = {"service_speed": "6 m/s", "stopping_distance": "900 m"}
NORTH = {"route": [(0, 0), (0, 20_100)], "speed": "6 m/s", "arrival_radius": "100 m", "type": HULL}
BANK = {"position": (0, 9000), "core_radius": "2 km", "influence_radius": "3 km", "core_visibility": "300 m"}


def start(simulation, script):
    simulation.env.process(script(simulation.env, simulation.vessel()))
    return simulation.run()


def test_a_process_waits_for_fog_and_then_loses_a_drone(simulate):
    simulation = simulate(NORTH | {"drones": {"ideal": True}}, {"fog": [BANK]})

    def script(env, ship):
        yield simulation.until(lambda: ship.truth("visibility") < 1000)
        yield env.timeout(77)
        ship.fail("drone-2", "lost")

    lost = start(simulation, script).events.query("event == 'drone_lost'")
    assert lost[["elapsed_s", "subject"]].to_numpy().tolist() == [[1277, "drone-2"]]


@pytest.mark.parametrize("time", [0, 300, 437.5])
@pytest.mark.parametrize("step", ["5 min", "1 h"])
def test_an_order_takes_effect_at_its_exact_time(simulate, time, step):
    def script(env, ship):
        yield env.timeout(time)
        ship.order(course=0)
        ship.order(speed=0)

    result = start(simulate(NORTH, step=step), script)
    assert result.vessels["ship"]["distance_m"] == approx(6 * time + 900, abs=2)
    assert result.track["elapsed_s"].is_unique


def test_an_order_overrules_the_agent_until_it_is_released(simulate):
    class Hasty(Agent):
        name = "hasty"

        def act(self, view):
            return Order(speed=7)

    def script(env, ship):
        ship.order(speed=2)
        yield env.timeout(1850)
        ship.release()

    track = start(simulate(NORTH | {"agent": "hasty"}, plugins=[Hasty]), script).track
    assert track.set_index("elapsed_s")["speed_ms"][[600, 1800, 3000]].tolist() == approx([2, 2, 7])


def test_an_order_that_changes_nothing_leaves_readings_and_voyage_as_they_were(simulate, sail):
    def script(env, ship):
        while True:
            yield env.timeout(130)
            ship.release()

    ship = NORTH | {"sensors": {"interval": "1 min"}, "forecasters": ["persistence"]}
    meddled, plain = start(simulate(ship), script), sail(ship)
    assert meddled.readings["visibility_m"].tolist() == plain.readings["visibility_m"].tolist()
    assert meddled.forecasts["issued"].equals(plain.forecasts["issued"])
    assert meddled.vessels["ship"]["fuel_kg"] == approx(plain.vessels["ship"]["fuel_kg"], rel=1e-5)


def test_a_fault_starts_at_its_exact_time_between_steps(simulate):
    def script(env, ship):
        yield env.timeout(425)
        ship.fail("ship", "dead", sensor="visibility", duration="100 s")

    result = start(simulate({"sensors": {"interval": "10 s"}, "forecasters": ["nwp", "persistence"]}), script)
    readings = result.readings
    assert readings["elapsed_s"][readings["visibility_m"].isna()].tolist() == list(range(430, 525, 10))


def test_a_process_hears_of_an_event_with_its_exact_time(simulate):
    simulation, heard = simulate(NORTH | {"drones": {"bearings": [0], "offset": "1700 m"}}), []

    def script(env, ship):
        entry = yield simulation.event("drone_on_station", "drone-1")
        heard.append((entry.time, env.now, ship.view().time))

    start(simulation, script)
    assert heard == [approx((100, 300, 300), abs=0.01)]


def test_simpy_can_drive_the_run_and_the_result_so_far_stays_as_it_was(simulate, sail):
    simulation = simulate(NORTH)
    simulation.env.run(until=1000)
    early = simulation.result()
    simulation.env.run(until=simulation.until(lambda: simulation.over))
    assert early.track["elapsed_s"].max() == 900 and not early.passed
    assert early.vessels["ship"]["outcome"] is None
    assert simulation.result().track.equals(sail(NORTH).track)


def test_an_exception_in_a_process_reaches_the_caller(simulate):
    def script(env, ship):
        yield env.timeout(10)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        start(simulate(NORTH), script)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda simulation: simulation.vessel("shp"), "ship"),
        (lambda simulation: simulation.event("departd"), "departed"),
        (lambda simulation: simulation.vessel().truth("visibilty"), "visibility"),
        (lambda simulation: simulation.vessel().fail("ship", "lost"), "drone"),
        (lambda simulation: simulation.vessel().fail("ship", "biased"), "bias|sensor"),
        (lambda simulation: simulation.weather.at(np.nan, 0, 0), "finite"),
    ],
)
def test_a_mistake_is_explained(simulate, mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(simulate())
