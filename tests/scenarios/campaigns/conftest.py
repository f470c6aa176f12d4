from itertools import count

import pytest

from offing.scenarios import campaign

FAULTY = """
import os
import numpy as np
from offing.agents import Agent, Order
from offing.forecasters import BatchForecaster, Forecaster

class Flaky(Agent):
    name = "flaky"

    def reset(self, rng):
        self.unlucky = rng.random() < 0.2

    def act(self, view):
        if self.unlucky and view.time >= 300:
            self.fail()
        return Order()

    def fail(self):
        raise ValueError("out of luck")

class Fatal(Flaky):
    name = "fatal"

    def fail(self):
        os._exit(9)

class Blinded(BatchForecaster):
    name = "blinded"

    def predict(self, readings):
        if (readings.latest("visibility") < 2000).any():
            raise ValueError("too thick")
"""


@pytest.fixture
def faulty(tmp_path):
    """Plug-ins that raise, or kill their process, on some seeds."""
    (path := tmp_path / "faulty.py").write_text(FAULTY)
    return path


@pytest.fixture
def sail_campaign(tmp_path):
    """A campaign in a new folder, in this process unless told otherwise."""
    numbers = count()
    return lambda *given, **options: campaign(
        *given, **{"workers": 1, "out": tmp_path / f"campaign-{next(numbers)}"} | options
    )


@pytest.fixture
def one_in_ten(storm_and_station):
    """A scenario whose risk is exactly 0.1."""
    return lambda **keys: storm_and_station({"uniform": [0, 10 * storm_and_station.reach]}, **keys)
