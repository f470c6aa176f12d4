"""Engine steps a second on one core, with resets, beside the peers that are installed.

    python benchmarks/engine.py [SCENARIO ...]

A step is one world advanced by one step of the scenario: ship, requirements, sensors, drones and forecast.
"""

import importlib.util
import sys
import time

import numpy as np

from offing.scenarios import open_scenario
from offing.sim.engine import Engine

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


def gymnasium_pendulum():
    import gymnasium

    env, action = gymnasium.make("Pendulum-v1"), np.zeros(1, np.float32)
    env.reset(seed=0)
    return best_rate(lambda: env.step(action)[3] and env.reset(), 1)


def envpool_pendulum():
    import envpool

    envs = envpool.make("Pendulum-v1", env_type="gymnasium", num_envs=1024, num_threads=1)
    actions = np.zeros((1024, 1), np.float32)
    envs.reset()
    return best_rate(lambda: envs.step(actions), 1024)


def main(scenarios):
    print(f"{'':24}{'worlds':>8}{'steps/s':>12}")
    for scenario in scenarios or ["storm-field"]:
        for size in (1, 1024):
            print(f"{scenario:24}{size:8}{best_rate(Voyages(scenario, size).step, size):12,.0f}")
    for package, size, rate in (("gymnasium", 1, gymnasium_pendulum), ("envpool", 1024, envpool_pendulum)):
        if importlib.util.find_spec(package):
            print(f"{package + ' Pendulum':24}{size:8}{rate():12,.0f}")


if __name__ == "__main__":
    main(sys.argv[1:])
