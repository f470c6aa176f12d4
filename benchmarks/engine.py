"""Engine steps a second on one core, with resets, beside the peers that are installed.

    python benchmarks/engine.py [SCENARIO ...]

A step is one world advanced by one step of the scenario: ship, requirements, sensors, drones and forecast.
"""

import importlib.util
import sys
import time

import numpy as np
from numba import njit

from offing.scenarios import open_scenario
from offing.sim.engine import Engine
from offing.sim.geodesy import Places, displace_near, kept_frame
from offing.sim.jit import bind
from offing.sim.lane_math import hypot, sin_cos
from offing.sim.lanes import double, lane_numbers, store
from offing.sim.weather.conditions import conditions_at

SECONDS, REPEATS = 1.0, 5

# Worlds are drawn in batches, as a reset of a few at a time would be all Python.
DRAWN_AT_ONCE = 1024


def best_rate(step, size):
    """The best of several runs, in steps a second of processor time."""
    rates = []
    for _ in range(REPEATS):
        calls, began = 0, time.process_time()
        while (spent := time.process_time() - began) < SECONDS:
            for _ in range(100):
                step()
            calls += 100
        rates.append(calls * size / spent)
    return max(rates)


class Voyages:
    """An engine in which every world that ends is replaced by a new one."""

    def __init__(self, scenario, size):
        self.compiled, self.next_seed, self.used = open_scenario(scenario), size, DRAWN_AT_ONCE
        self.engine = Engine(self.compiled.setup, self.compiled.draw(np.arange(size)).worlds)
        self.over, self.spare = self.engine.worlds.clocks["over"], None

    def step(self):
        self.engine.step()
        ended = self.over.nonzero()[0]
        if len(ended):
            if self.used + len(ended) > DRAWN_AT_ONCE:
                self.spare = self.compiled.draw(self.next_seed + np.arange(DRAWN_AT_ONCE)).worlds
                self.next_seed, self.used = self.next_seed + DRAWN_AT_ONCE, 0
            self.engine.reset(ended, self.spare.take(self.used + np.arange(len(ended))))
            self.used += len(ended)


@njit(_nrt=False)
def probe(clocks, ships, runs, tables, replay, out):
    """Stands in for an agent's observation: the forecast on two rings of 16 points around each ship."""
    sine, cosine = sin_cos(double(lane_numbers()) / 16)
    for world in range(len(clocks)):
        frame = kept_frame(ships[world, 0].frame)
        for ring in range(2):
            reach = 10e3 * (ring + 1)
            x, y, z = displace_near(frame, double(sine) * reach, double(cosine) * reach)
            at = Places(double(clocks[world].now + reach / 6), x, y, z)
            weather = conditions_at(runs[world, 0], tables[world, 0], replay, at)
            store(out[world, ring, 0], weather.visibility)
            store(out[world, ring, 1], hypot(weather.wind_east, weather.wind_north))


def with_probes(voyages):
    engine = voyages.engine
    worlds, (nwp,) = engine.worlds, engine.feeds
    out = np.zeros((worlds.size, 2, 2, 16), np.float32)
    look = bind(probe, worlds.clocks, worlds.ships, nwp.runs, nwp.tables, engine.setup.replay, out)
    return lambda: (voyages.step(), look())


def gymnasium_pendulum():
    import gymnasium

    env, action = gymnasium.make("Pendulum-v1"), np.zeros(1, np.float32)
    env.reset(seed=0)
    return lambda: env.step(action)[3] and env.reset()


def envpool_pendulum():
    import envpool

    envs = envpool.make("Pendulum-v1", env_type="gymnasium", num_envs=1024, num_threads=1)
    actions = np.zeros((1024, 1), np.float32)
    envs.reset()
    return lambda: envs.step(actions)


def show(name, size, step):
    print(f"{name:32}{size:8}{best_rate(step, size):12,.0f}")


def main(scenarios):
    print(f"{'':32}{'worlds':>8}{'steps/s':>12}")
    for size in (1, 1024):
        for scenario in scenarios or ["storm-field", "first-voyage"]:
            show(scenario, size, Voyages(scenario, size).step)
        show("storm-field, 32 forecast points", size, with_probes(Voyages("storm-field", size)))
    for package, size, peer in (("gymnasium", 1, gymnasium_pendulum), ("envpool", 1024, envpool_pendulum)):
        if importlib.util.find_spec(package):
            show(f"{package} Pendulum", size, peer())


if __name__ == "__main__":
    main(sys.argv[1:])
