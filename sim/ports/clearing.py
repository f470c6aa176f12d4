"""A forecast of when a closed port will open."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..clock import INSTANT


@dataclass(frozen=True, slots=True)
class Clearing:
    """Times are seconds from the start. A port opens only on a reading, so the chance rises in steps."""

    forecaster: str
    issued: float
    times: NDArray[np.float64]  # the chance is linear between these, and stays as it is after the last
    chances: NDArray[np.float64]
    next_reading: float  # when it is delivered
    interval: float

    def chance_by(self, time: ArrayLike) -> NDArray[np.float64]:
        """That the port has opened by then, whether or not it has closed again."""
        readings = np.floor((np.asarray(time, float) - self.next_reading + INSTANT) / self.interval)
        return np.interp(self.next_reading + readings * self.interval, self.times, self.chances) * (
            readings >= 0
        )

    def time_at(self, chance: float) -> float:
        """When it has first opened with this chance, or inf if the forecast never gets so far."""
        if (knot := int(self.chances.searchsorted(chance))) == len(self.chances):
            return math.inf
        around = slice(max(knot - 1, 0), knot + 1)
        time = np.interp(chance, self.chances[around], self.times[around])
        readings = max(math.ceil((time - self.next_reading - INSTANT) / self.interval), 0)
        return self.next_reading + readings * self.interval
