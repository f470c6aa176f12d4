"""Ships wait their turn for berths and pilots. The answers come from theory, by hand and from SimPy."""

import numpy as np
import pytest
import simpy

from offing.scenarios import Simulation, open_scenario, run
from offing.scenarios.batch import sail
from offing.sim.vessels.voyages import voyage_figures

HOUR = 3600


def inbound(hours, number):
    """A vessel that reaches the port after so many hours, on a track of its own."""
    east = 2000 * (number + 1)
    route = [(east, -6 * hours * HOUR - 200), (east, 0)]
    return {"route": route, "arrival_radius": "200 m", "speed": "6 m/s", "to": "haven"}


def test_a_case_worked_by_hand(port_call):
    # Two berths and one pilot, closed until 4 h. The first two come in at 4 and 4.5 h, and are ready to leave
    # at 6.5 and 7 h. The pilot takes both out, the second having asked after the third came, who is let in
    # between them at 7 h.
    port = {"berths": 2, "stay": "2 h", "pilots": 1, "pilotage": "30 min"}
    result = run(port_call((-1, 4, 300), port=port, others=[inbound(3.5, 0), inbound(3.75, 1)]))
    figures = [[one[key] / HOUR for one in result.vessels.values()] for key in ("elapsed_s", "waiting_s")]
    assert figures == [pytest.approx(hours, abs=1e-4) for hours in ([4.5, 5, 7.5], [1, 1, 3.25])]
    state = result.ports.set_index("elapsed_s")[["queue", "free_berths", "free_pilots"]]
    assert state.loc[[14_100, 15_000, 18_600]].to_numpy().tolist() == [[3, 2, 1], [2, 1, 0], [1, 0, 1]]


def admissions_in_simpy(arrivals, closures, berths, pilots, pilotage, stay):
    env, admitted, waiting, free = simpy.Environment(), {}, [], {"berths": berths, "pilots": pilots}

    def dispatch():
        while free["pilots"] and not any(first <= env.now < last for first, last in closures):
            turn = next((one for one in waiting if free["berths"] or not one[0]), None)
            if turn is None:
                return
            waiting.remove(turn)
            free["pilots"] -= 1
            free["berths"] -= 1 if turn[0] else -1
            turn[1].succeed()

    def move(inward):
        waiting.append((inward, allowed := env.event()))
        dispatch()
        yield allowed
        yield env.timeout(pilotage)
        free["pilots"] += 1
        dispatch()

    def ship(number, arrival):
        yield env.timeout(arrival)
        yield from move(True)
        admitted[number] = env.now - pilotage
        yield env.timeout(stay)
        yield from move(False)

    for number, arrival in enumerate(arrivals):
        env.process(ship(number, arrival))
    for _, last in closures:
        env.timeout(last).callbacks.append(lambda _: dispatch())
    env.run()
    return [admitted[number] for number in range(len(arrivals))]


@pytest.mark.parametrize("step", ["1 min", "1 h"])
def test_it_agrees_with_a_plain_simpy_model(port_call, step):
    hours, closures = np.random.default_rng(1).uniform(0.2, 12, 19), [(1, 3.5), (6, 6.5), (9, 13)]
    port = {"berths": 4, "stay": "97 min", "pilots": 2, "pilotage": "23 min"}
    others = [inbound(time, number) for number, time in enumerate(hours)]
    spells = [(*closure, 300) for closure in closures]
    events = run(port_call(*spells, port=port, others=others, duration="48 h", step=step)).events
    names = ["ship", *(f"ship-{number + 2}" for number in range(19))]
    queued, admitted = (
        events.query(f"event == '{kind}'").set_index("vessel")["elapsed_s"][names].to_numpy()
        for kind in ("queued", "admitted")
    )
    assert queued == pytest.approx([3 * HOUR, *hours * HOUR], abs=0.5) and (admitted > queued).sum() > 12
    assert admitted == pytest.approx(
        admissions_in_simpy(queued, np.multiply(closures, HOUR), 4, 2, 1380, 5820)
    )


@pytest.mark.parametrize(
    ("port", "variation"),
    [
        ({"pilots": 1, "pilotage": "1 h"}, 0),
        ({"berths": 1, "stay": "45 min", "pilotage": "15 min"}, 0),
        ({"berths": 1, "stay": "1 h", "stay_variation": 0.7}, 0.7),
    ],
)
def test_the_mean_wait_from_the_start_is_that_of_pollaczek_and_khinchine(port_call, port, variation):
    port |= {"arrivals_every": "100 min", "warm_up": "0 s"}
    compiled = open_scenario(
        port_call(port=port, ship=inbound(0.01, 0), weather={"cloud": 0}, duration="48 h")
    )
    worlds = compiled.draw(np.arange(6000)).worlds
    sail(compiled, worlds)
    waits = voyage_figures(worlds.ships[:, 0])["waiting_s"] / HOUR
    assert waits.mean() == pytest.approx(0.6 / 0.4 * (1 + variation**2) / 2, rel=0.06)
    assert (waits > 0).mean() == pytest.approx(0.6, abs=0.02)


def test_stays_vary_by_the_stated_share_of_their_mean(port_call):
    from scipy.stats import lognorm

    path = port_call(port={"berths": 2, "stay": "1 h", "stay_variation": 1.5})
    stays = lognorm(open_scenario(path).draw([0]).worlds.ports["stay_log_sd"].item())
    assert stays.std() / stays.mean() == pytest.approx(1.5)


def test_a_queue_builds_up_at_the_rate_of_arrivals_while_it_is_closed(port_call):
    compiled = open_scenario(port_call((-6, 5, 300), port={"arrivals_every": "30 min"}, duration="1 h"))
    worlds = compiled.draw(np.arange(1000)).worlds
    sail(compiled, worlds)
    queues = (worlds.ports["arrived"] - worlds.ports["admitted"])[:, 0]
    assert [queues.mean(), queues.var()] == pytest.approx([14, 14], rel=0.1)


def test_other_ships_come_whatever_the_agent_does(port_call):
    port = {"berths": 3, "stay": "2 h", "arrivals_every": "1 h"}
    path, states = port_call((-1, 5, 300), port=port, duration="5 h"), []
    for speed in (None, 2.0):
        simulation = Simulation(path)
        simulation.vessel().order(speed)
        states.append(simulation.run().ports.query("elapsed_s < 18000")["queue"].to_numpy())
    assert states[1][-1] > 2
    assert (
        np.array_equal(states[0][:36], states[1][:36]) and (states[0] - states[1])[37:].tolist() == [1] * 23
    )


def test_an_agent_can_work_out_its_turn(port_call):
    port = {"berths": 2, "stay": "2 h", "pilots": 1, "pilotage": "30 min"}
    turns = Simulation(port_call((-1, 4, 300), port=port)).vessel().view().port.turns([4 * HOUR, 5 * HOUR], 3)
    assert (turns / HOUR).tolist() == [[4, 4.5, 7], [5, 5.5, 8]]
