"""Forecasts of a port's opening, in the loop and in the environment."""

import gymnasium
import numpy as np
import pytest

from offing.agents import OBSERVATION_NAMES, PORT_OBSERVATION_NAMES
from offing.forecasters import BatchForecaster, ClearingForecaster, Forecaster
from offing.scenarios import Simulation, run
from offing.sim.errors import RunError

HOUR = 3600


class Even(ClearingForecaster):
    """Any time in the next four hours."""

    name, leads, history = "even", (4 * HOUR,), 2 * HOUR
    shown = []  # noqa: RUF012

    def predict(self, readings, over, lasting):
        self.shown.append((readings, over, lasting))
        return np.ones((len(over), 1, 1))


def clearing(path, *forecasters, plugins=()):
    return Simulation(path, forecasters=forecasters, plugins=plugins).vessel().view().port.clearing


def test_a_forecaster_is_shown_the_ports_own_past_and_only_while_it_is_closed(port_call):
    port = {"reopens_over": "1.2 km", "reopens_after": "30 min"}
    port["sensors"] = {"ideal": True, "interval": "30 min", "latency": "10 min"}
    Even.shown.clear()
    result = run(port_call((-1, 1, 300), port=port), forecasters=["even"], plugins=[Even])
    readings, over, lasting = Even.shown[0]
    assert (readings.sites, over.tolist(), lasting) == (("haven",), [1200], 1800)
    assert readings.history("visibility").round().tolist() == [[[20_000] * 3 + [300] * 2]]
    assert [one.time[0] for one, *_ in Even.shown] == [0, 600, 2400, 4200]
    # Its last reading came at −20 min. Of the next, that at 40 min is 30 min into the 4 h and the wait.
    first = result.clearing.query("issued == issued.min()").set_index("lead_s")
    assert first.loc[[1800, 3600, 7200], "chance"].tolist() == pytest.approx([0, 0.125, 0.375])
    assert first.loc[[3600, 7200, 86_400], "opened"].tolist() == pytest.approx([0, 1, 1])


@pytest.mark.parametrize("seed", range(4))
def test_the_oracle_knows_the_very_reading_that_will_reopen_it(port_call, seed):
    port = {"reopens_over": "1.2 km", "sensors": {"latency": "3 min", "dropout": 0.1}}
    path = port_call((-1, 1, 300), (1, 9, 1130), port=port, seed=seed)
    opened = run(path).events.query("event == 'port_opened'")["elapsed_s"].iloc[0]
    said = clearing(path, "oracle")
    assert said.time_at(0.5) == opened and said.chance_by([opened - 1, opened]).tolist() == [0, 1]


def test_an_ensemble_gives_the_share_of_its_members(port_call):
    bank = {
        "position": (0, 0),
        "core_radius": "50 km",
        "influence_radius": "60 km",
        "core_visibility": "100 m",
    }
    path = port_call(
        port={"closes_under": "10 km"}, weather={"fog": [bank | {"onset": "-6 h", "lifetime": "12 h"}]}
    )
    truth, said = clearing(path, "oracle").time_at(0.5), clearing(path, "nwp:members=20")
    assert said.time_at(0.1) < truth < said.time_at(0.9) and said.chance_by([0, 12 * HOUR]).tolist() == [0, 1]
    assert clearing(path, "nwp:error=0").time_at(0.5) == truth


@pytest.mark.parametrize("base", [BatchForecaster, Forecaster])
def test_a_forecast_of_visibility_gives_its_best_chance_so_far_of_enough(port_call, base):
    class Lifting(base):
        name, leads, quantiles = "lifting", (HOUR, 2 * HOUR, 3 * HOUR), (0.1, 0.5, 0.9)

        def predict(self, readings):
            quantiles = [[200, 500, 1000], [500, 1000, 2000], [200, 500, 1000]]
            return {"visibility": np.broadcast_to(quantiles, (*readings.intervals.shape, 3, 3))}

    said = clearing(port_call((-1, 5, 300)), "lifting", plugins=[Lifting])
    assert said.chance_by(np.multiply([1, 2, 3], HOUR)) == pytest.approx([0.1, 0.5, 0.5])


def test_the_first_forecaster_with_a_forecast_is_taken_and_an_open_port_has_none(port_call):
    said = clearing(port_call((-1, 5, 300)), "none", "persistence", "oracle")
    assert (said.forecaster, said.time_at(0.01)) == ("persistence", np.inf)
    assert clearing(port_call(), "oracle") is None


@pytest.mark.parametrize(("answer", "message"), [([[[2.0]]], "from 0 to 1"), ([0.5], "have the shape")])
def test_a_wrong_answer_names_the_forecaster(port_call, answer, message):
    wrong = type("Wrong", (Even,), {"name": "wrong", "predict": lambda *_: answer})
    with pytest.raises(RunError, match=f"'wrong' failed on seed 0 at 0 s.*{message}"):
        run(port_call((-1, 5, 300)), forecasters=["wrong"], plugins=[wrong])


def test_the_environment_shows_the_port_and_ends_at_the_berth(port_call):
    port = {"berths": 4, "stay": "2 h", "pilotage": "30 min", "arrivals_every": "1 h"}
    path, options = port_call((-3, 5, 300), port=port), {"forecaster": "even", "plugins": [Even]}
    env = gymnasium.make("offing/Route-v0", scenario=path, observation="port", **options)
    observation, info = env.reset(seed=1)
    view = Simulation(path, seed=1).vessel().view().port
    seen = dict(zip(OBSERVATION_NAMES + PORT_OBSERVATION_NAMES, observation, strict=True))
    expected = {"port_valid": 1, "port_open": 0, "port_since": 0.5, "port_away": 0.5, "clearing_valid": 1}
    expected |= {"port_queue": view.queue / (view.queue + 5), "port_free_berths": view.free_berths / 4}
    expected |= {"port_haze": 3704 / 4004, "clearing.1": 0.25, "clearing.7": 1, "clearing_on_arrival": 0.75}
    assert {name: seen[name] for name in expected} == pytest.approx(expected, abs=0.003) and view.queue
    plain = gymnasium.make("offing/Route-v0", scenario=path, **options).reset(seed=1)[0]
    assert np.array_equal(plain, observation[: len(plain)])

    while "outcome" not in info:
        observation, _, terminated, _, info = env.step([0, 1])
        assert observation in env.observation_space
    sailed = run(path, seed=1).vessels["ship"]
    assert terminated and sailed["waiting_s"] > 2 * HOUR
    for key in ("waiting_s", "late_s", "fuel_kg"):
        assert info[key] == pytest.approx(sailed[key], rel=1e-4)

    envs = gymnasium.make_vec("offing/Route-v0", num_envs=3, scenario=path, observation="port", **options)
    ended = envs.reset(seed=0)[1]
    while not ended.get("_outcome", [0, 0])[1]:
        ended = envs.step(np.tile([0, 1], (3, 1)))[-1]
    assert ended["waiting_s"][1] == info["waiting_s"] and ended["_waiting_s"][1]


def test_a_ship_that_never_arrives_is_not_early_in_the_environment(port_call):
    path = port_call((-1, 5, 300), duration="5 min")
    env, envs = (
        gymnasium.make("offing/Route-v0", scenario=path),
        gymnasium.make_vec("offing/Route-v0", 2, scenario=path),
    )
    env.reset(seed=0), envs.reset(seed=0)
    for info in (env.step([0, 1])[-1], envs.step(np.tile([0, 1], (2, 1)))[-1]):
        assert np.all(info["outcome"] == "timeout") and np.all(info["fuel_kg"] > 0) and "late_s" not in info
