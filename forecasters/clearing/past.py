"""Recent readings as rows, at the steps that a model takes them in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...sim.clock import INSTANT
from ...sim.earth import to_normal
from ...sim.forecasts.sunlight import solar_elevation
from ...sim.plugins import Readings, Trained
from ...sim.variables import SUN
from .settings import READ, step_of

# With no position to go by, the sun of any one place serves as a clock and a calendar.
_ANYWHERE = to_normal(45.0, 0.0)


class Past(NamedTuple):
    values: np.ndarray  # by variable of READ, row and step, oldest first
    time: np.ndarray  # Unix time
    normals: np.ndarray

    @classmethod
    def of(cls, readings: Readings, chosen: np.ndarray, trained: Trained, history: float) -> "Past":
        """Of a mask by world and site. It holds nothing that the model was not trained with."""
        used = [name for name in READ if name in trained.variables and name in readings.variables]
        columns, step = [READ.index(name) for name in used], step_of(trained.interval)
        window = readings.window(used, step, int(history / step + INSTANT) + 1)[chosen]
        values = np.full((len(READ), *window.shape[:2]), np.nan, np.float32)
        values[columns] = window.transpose(2, 0, 1)
        values[columns, :, -1] = [readings.latest(name)[chosen] for name in used]
        normals = readings.normals[chosen]
        if SUN not in trained.variables:
            normals[:] = _ANYWHERE
        return cls(values, (readings.start + readings.time)[np.nonzero(chosen)[0]], normals)

    @classmethod
    def joined(cls, parts: Sequence["Past"]) -> "Past":
        values, *others = zip(*parts, strict=True)
        return cls(np.concatenate(values, axis=1), *map(np.concatenate, others))

    def take(self, rows: np.ndarray | slice) -> "Past":
        return Past(np.ascontiguousarray(self.values[:, rows]), self.time[rows], self.normals[rows])

    def read(self, variable: str) -> np.ndarray:
        return self.values[READ.index(variable)]

    def sun(self, later: np.ndarray) -> np.ndarray:
        """The sine of its elevation, by row and each of some seconds from now."""
        return np.sin(np.radians(solar_elevation(self.time[:, None] + later, self.normals[:, None])))
