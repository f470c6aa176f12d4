"""A port closes and reopens on its own delivered readings."""

import numpy as np
import pytest

from offing.scenarios import Simulation, campaign, open_scenario, run
from offing.sim.engine import Engine
from offing.sim.errors import InputError

HOUR = 3600


def changes(path, **choices):
    events = run(path, **choices).events.query("event in ('port_closed', 'port_opened')")
    return [
        (event[5:], time / HOUR) for event, time in zip(events["event"], events["elapsed_s"], strict=True)
    ]


def test_it_reopens_only_over_the_higher_limit(port_call):
    spells = (0.5, 1, 1100), (1, 1.5, 900), (1.5, 2, 1100)
    assert changes(port_call(*spells, port={"reopens_over": "1.2 km"})) == [("closed", 1), ("opened", 2)]
    assert changes(port_call(*spells)) == [("closed", 1), ("opened", 1.5)]


def test_it_acts_when_a_reading_is_delivered_and_not_on_a_step(port_call):
    sensors = {"ideal": True, "interval": "7 min", "latency": "100 s"}
    found = changes(port_call((1, 2, 500), port={"sensors": sensors}, step="1 h"))
    assert found == [("closed", (63 * 60 + 100) / HOUR), ("opened", (126 * 60 + 100) / HOUR)]


def test_a_short_clearing_does_not_reopen_a_port_that_waits(port_call):
    path = port_call((0.5, 1, 500), (4 / 3, 2, 500), port={"reopens_after": "30 min"})
    assert changes(path) == [("closed", 0.5), ("opened", 2.5)]


def test_a_dead_sensor_closes_it_once_the_last_reading_is_out_of_date(port_call):
    fault = {"at": "1 h", "fault": "dead", "sensor": "visibility", "for": "1 h"}
    assert changes(port_call(port={"faults": [fault]})) == [("closed", 1.25), ("opened", 2)]


def test_it_believes_a_stuck_sensor_and_not_the_truth(port_call):
    assert changes(port_call((1, 2, 500), port={"faults": [{"at": "10 min", "fault": "stuck"}]})) == []


def test_a_process_can_fail_its_sensor(port_call):
    simulation = Simulation(port_call())
    simulation.vessel().fail("haven", "biased", sensor="visibility", bias="-99 %", duration="1 h")
    assert simulation.env.run(simulation.event("port_opened", "haven")).time == HOUR


def test_it_is_closed_at_the_start_by_earlier_fog(port_call):
    path = port_call((-5, -1, 500), (-1, 1, 1100), port={"reopens_over": "1.2 km"})
    port = Simulation(path).vessel().view().port
    assert (port.open, port.since, port.readings.latest("visibility").round()) == (False, -5 * HOUR, [1100])


@pytest.mark.parametrize(("warm_up", "is_open"), [("335 min", False), ("330 min", True)])
def test_it_heeds_its_readings_from_the_very_start_of_the_warm_up(port_call, warm_up, is_open):
    path = port_call((-6, -5.5, 500), (-5.5, 1, 1100), port={"reopens_over": "1.2 km", "warm_up": warm_up})
    assert Simulation(path).vessel().view().port.open == is_open


def test_starts_are_drawn_evenly_from_the_times_at_which_it_is_closed(port_call):
    start = {"between": ["2021-03-20T00:00", "2021-03-22T00:00"]}
    port = {"at_start": "closed", "reopens_over": "1.2 km", "sensors": {"ideal": True, "interval": "1 min"}}
    spells = (-6, -5.5, 500), (10, 10.5, 500), (10.5, 11.5, 1100), (20, 23, 1100)
    compiled = open_scenario(port_call(*spells, port=port, start=start))
    drawn = compiled.draw(np.arange(400))
    hours = (drawn.parameters["start"] - np.datetime64("2021-03-20T12:00", "s").astype(float)) / HOUR
    first, second = (hours >= -6) & (hours < -5.5), (hours >= 10) & (hours < 11.5)
    assert (first | second).all() and first.mean() == pytest.approx(0.25, abs=0.06)
    assert compiled.draw([7]).parameters["start"] == drawn.parameters["start"][7]
    Engine(compiled.setup, drawn.worlds).start()
    assert drawn.worlds.ports["closed"].all() and (drawn.worlds.clocks["seed"] == np.arange(400)).all()


def test_drawn_fog_is_conditioned_too(port_call):
    bank = {"position": {"lat": {"uniform": [-3, 3]}, "lon": 0}, "core_radius": "5 km"}
    bank |= {"influence_radius": "6 km", "core_visibility": "200 m"}
    drawn = open_scenario(port_call(port={"at_start": "closed"}, weather={"fog": [bank]})).draw(np.arange(50))
    assert 0.03 < abs(drawn.parameters["weather.fog.0.position.lat"]).max() < 0.047


def test_a_state_that_never_comes_is_an_error(port_call):
    with pytest.raises(InputError, match=r"ports\.0\.at_start.*None of 20,000 worlds"):
        run(port_call(port={"at_start": "closed"}))


def test_a_search_is_refused_before_it_sails(port_call, tmp_path):
    keys = {"requirements": {"soon": {"always": "waiting <= 1 h"}}, "port": {"at_start": "closed"}}
    path = port_call((-1, 4, 300), ship={"speed": {"uniform": ["5 m/s", "6 m/s"]}}, **keys)
    with pytest.raises(InputError, match=r"ports\.0\.at_start: --rare and falsify"):
        campaign(path, 2000, rare="soon", out=tmp_path / "out", workers=1)
    assert not (tmp_path / "out").exists()
