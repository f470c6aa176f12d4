"""The forecasters that any other has to beat."""

import numpy as np

from ..sim.plugins import BatchForecaster, Forecaster, Readings


class NoForecast(Forecaster):
    """No forecast at all: the floor for any forecaster."""

    name = "none"
    needs = gives = ()


class Persistence(BatchForecaster):
    """Each site's latest reading, at every lead."""

    name = "persistence"
    needs = gives = ("visibility", "wind_speed", "wind_from")

    def predict(self, readings: Readings) -> dict[str, np.ndarray]:
        return {name: readings.latest(name)[..., None].repeat(len(self.leads), -1) for name in self.gives}
