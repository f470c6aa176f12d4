"""What a forecaster of clearing learns from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...sim.forecasts.series import TrainingData
from ...sim.sensors.readings import Readings
from .spells import FOG, Spells, Waits


class Examples(NamedTuple):
    readings: Readings  # a batch, as `predict` is shown it
    chosen: np.ndarray  # by world and site: those in fog
    waits: Waits  # for each that is chosen


@dataclass(frozen=True)
class ClearingData(TrainingData):
    over: float = FOG  # the visibility that it will be asked about
    lasting: float | None = None  # and for how long. None is the paper's rule: as long as each lead.
    held_out: Sequence[np.ndarray] = ()  # by series, site and sample, in a random split of rows

    def allowed(self, number: int, every: float = 0.0) -> np.ndarray:
        """By site and sample, the readings of a series that may be learned from."""
        series = self.series[number]
        allowed = np.zeros((series.own, series.samples), bool)
        allowed[:, series.lead_in :: max(int(every / series.interval), 1)] = True
        return allowed & ~self.held_out[number] if self.held_out else allowed

    def examples(self, lasting: float, history: float = 0.0, every: float = 0.0) -> Iterator[Examples]:
        """The readings in fog and what followed, in batches. A site gives at most one `every` so long."""
        for number, series in enumerate(self.series):
            spells = Spells.of(series)
            chosen = np.zeros((series.samples, len(series.sites)), bool)
            chosen[:, : series.own] = (spells.foggy(self.over) & self.allowed(number, every)).T
            waits = spells.waits(self.over, lasting)
            for samples, readings in series.batches(np.flatnonzero(chosen.any(axis=1)), history):
                world, site = np.nonzero(chosen[samples])
                yield Examples(readings, chosen[samples], waits.at((site, samples[world])))
