"""Users' own forecasters and agents."""

import json

import numpy as np
import pytest
from pytest import approx

from offing.agents import Agent, Order
from offing.forecasters import BatchForecaster, Duration, Forecaster
from offing.scenarios import InputError, RunError, open_scenario
from offing.sim.engine import Engine

NORTH = {"route": [(0, 0), (0, 90_000)]}
SLOW = """
from dataclasses import dataclass
from offing.agents import Agent, Order, Speed

@dataclass
class Slow(Agent):
    name = "slow"
    limit: Speed = 2.0

    def act(self, view):
        return Order(speed=self.limit)
"""


class Mean(Forecaster):
    name, leads, quantiles = "mean", np.array([600]), np.linspace(0.1, 0.9, 3)

    def __init__(self, window: Duration = 1800.0, spread=0.1):
        self.history, self.spread = window, spread

    def predict(self, readings):
        mean = np.nanmean(readings.history("visibility"), axis=-1)
        return {"visibility": mean[:, None, None] * (1 + self.spread * np.array([-1, 0, 1]))}


def test_a_forecaster_gets_its_history_from_the_first_step_and_may_give_quantiles(sail):
    result = sail({"forecasters": ["mean:window=1h,spread=0.2"]}, plugins=[Mean])
    rolling = result.readings.set_index("time")["visibility_m"].rolling(13).mean()
    table = result.forecasts
    assert len(table) == 24
    assert table["visibility_m"].to_numpy() == approx(rolling[table["issued"]].to_numpy())
    assert (table["high_visibility_m"] / table["low_visibility_m"]).to_numpy() == approx(1.5)


def test_a_forecaster_is_given_only_sites_that_have_what_it_needs(sail):
    result = sail({"forecasters": ["mean"], "drones": {"bearings": [0]}}, plugins=[Mean])
    read = result.readings.query("site == 'drone-1' and elapsed_s < 7200").dropna()["time"]
    assert result.forecasts.query("site == 'drone-1'")["issued"].tolist() == read.tolist()


@pytest.mark.parametrize(
    ("step", "interval", "times"),
    [("5 min", 900.0, [0, 900, 1800]), ("20 min", None, [0, 1200]), ("20 min", 600.0, [0, 600, 1200, 1800])],
)
def test_a_plug_in_is_called_at_its_interval(sail, step, interval, times):
    calls = []
    members = {
        "name": "timer",
        "interval": interval,
        "act": lambda _, view: calls.append(view.time) or Order(),
    }
    sail(NORTH | {"agent": "timer"}, plugins=[type("Timer", (Agent,), members)], step=step, duration="40 min")
    assert calls == times


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
def test_a_plug_in_file_takes_options_with_units(sail, tmp_path, header):
    (file := tmp_path / "slow.py").write_text(header + SLOW)
    result = sail(NORTH | {"agent": {"use": "slow", "limit": "9 km/h"}}, plugins=[file])
    assert result.track["speed_ms"].iloc[-1] == approx(2.5)


def test_an_installed_package_offers_plug_ins_by_entry_point(sail, tmp_path, monkeypatch):
    (tmp_path / "slow_ships.py").write_text(SLOW)
    (info := tmp_path / "slow_ships-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: slow-ships\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[offing.agents]\nslow = slow_ships:Slow\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert sail(NORTH | {"agent": "slow"}).track["speed_ms"].iloc[-1] == approx(2)


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("persistance", "persistence"),
        ("mean:windw=1h", "window"),
        ("mean:window=5", "unit"),
        ("mean:window=5km", "window"),
        ("mean:spread=wide", "spread"),
        ("mean:window=-1h", "history"),
        ("nwp:members=0", "members"),
        ("nwp:error=nan", "error"),
        ("oracle:error=1", "takes none"),
    ],
)
def test_a_bad_name_or_option_is_refused(simulate, label, message):
    with pytest.raises(InputError, match=message):
        simulate({"forecasters": [label]}, plugins=[Mean])


@pytest.mark.parametrize(
    ("code", "message"), [("x = (", "mine.py"), ("\n1 / 0", "line 2"), ("x = 1", "subclass")]
)
def test_a_broken_plug_in_file_is_refused(simulate, tmp_path, code, message):
    (file := tmp_path / "mine.py").write_text(code)
    with pytest.raises(InputError, match=message):
        simulate(plugins=[file])


def fail():
    raise KeyError("oops")


@pytest.mark.parametrize("at", [0, 1800])
@pytest.mark.parametrize(
    ("role", "answer", "cause"),
    [
        ("forecaster", fail, "oops"),
        ("forecaster", lambda: {"visibility": np.full((1, 4), np.nan)}, "NaN"),
        ("forecaster", lambda: {"visibility": np.ones(4)}, r"shape \(4,\)"),
        ("forecaster", lambda: {"visibility": [["far"] * 4]}, "far"),
        ("forecaster", lambda: np.ones((1, 4)), "dict"),
        ("agent", fail, "oops"),
        ("agent", lambda: next(iter(())), "StopIteration"),
        ("agent", lambda: Order(course=np.nan), "NaN"),
        ("agent", lambda: Order(speed=np.ones(2)), "one number"),
        ("agent", lambda: Order(speed=-1), "astern"),
        ("agent", lambda: None, "Order"),
    ],
)
def test_a_failing_plug_in_is_named_with_seed_and_time_and_results_are_kept(sail, role, answer, cause, at):
    class Seer(Forecaster):
        name = "seer"

        def predict(self, readings):
            return (
                answer() if role == "forecaster" and readings.time >= at else {"visibility": np.ones((1, 4))}
            )

    class Skipper(Agent):
        name = "skipper"

        def act(self, view):
            return answer() if role == "agent" and view.time >= at else Order()

    ship = NORTH | {"agent": "skipper", "forecasters": ["nwp", "seer"]}
    with pytest.raises(
        RunError, match=rf"{role} '(seer|skipper)' failed on seed 17 at {at} s.*{cause}"
    ) as caught:
        sail(ship, plugins=[Seer, Skipper], seed=17, requirements={"arrives": {"eventually": "arrived"}})
    result = caught.value.result
    assert not result.passed and result.requirements["arrives"]["passed"] is None
    assert set(range(0, at, 300)) <= set(result.track["elapsed_s"])
    assert json.loads(json.dumps(result.summary, allow_nan=False))["error"] == str(caught.value)


def test_a_batch_forecasters_nan_is_blamed_on_the_seed_that_has_it(scenario_file):
    class Partial(BatchForecaster):
        name = "partial"

        def predict(self, readings):
            return {"visibility": np.ones((3, 1, 4)) * np.array([1, 1, np.nan])[:, None, None]}

    compiled = open_scenario(scenario_file({"forecasters": ["partial"]}), plugins=[Partial])
    with pytest.raises(RunError, match="seed 12 "):
        Engine(compiled.setup, compiled.draw([10, 11, 12]).worlds).step()


def test_two_vessels_with_the_same_agent_have_their_own_randomness(sail):
    draws = []

    class Dice(Agent):
        name = "dice"

        def reset(self, rng):
            draws.append(rng.random())

        def act(self, view):
            return Order()

    sail(
        {"agent": "dice"}, others=[{"route": [(9000, 0)], "agent": "dice"}], plugins=[Dice], duration="5 min"
    )
    assert len(set(draws)) == 2
