"""Copying a vessel's delivered readings out of the engine's arrays."""

import math
from collections.abc import Sequence

import numpy as np

from ..clock import INSTANT
from ..jit import Table, kernel, typed_once
from ..lanes import WIDTH, load, store
from ..world import Worlds
from .readings import Readings


@typed_once
@kernel
def _copy_history(
    sites: Table,
    ring: Table,
    first: int,
    rows: Table,
    span: float,
    values: Table,
    times: Table,
    places: Table,
) -> None:
    """The last `span` seconds of some worlds' sites, from `first` on."""
    samples = times.shape[2]
    for number, world in enumerate(rows):
        for own in range(times.shape[1]):
            site = sites[world, first + own]
            for sample in range(samples):
                back = samples - 1 - sample
                taken = site.delivered - 1 - back
                held = taken >= site.first and back * site.interval <= span + INSTANT
                reading, blank = (
                    ring[world, first + own, taken & (ring.shape[2] - 1)],
                    0.0 if held else math.nan,
                )
                store(values[number, own, sample], load(reading.values) + blank)
                times[number, own, sample] = taken * site.interval + blank
                for axis in range(3):
                    places[number, own, sample, axis] = reading.position[axis] + blank


class Inbox:
    def __init__(
        self,
        worlds: Worlds,
        ring: np.ndarray,
        first: int,
        names: tuple[str, ...],
        history: float,
        variables: Sequence[str],
    ) -> None:
        """Of the sites from number `first` on, one for each name."""
        sites = worlds.sites[:, first : first + len(names)]
        self._names, self._history, self._variables = names, float(history), tuple(variables)
        self._now, self._start = worlds.clocks["now"], worlds.skies["start"]
        self._source = worlds.sites, ring, first
        self._latest, self._numbers = sites["latest"], sites["latest_number"]
        self._intervals, self._positions = sites["interval"], sites["latest_position"]

    def collect(self, rows: np.ndarray) -> Readings:
        """The readings of some worlds."""
        intervals = self._intervals[rows]
        shape = *intervals.shape, int(self._history / intervals.min() + INSTANT) + 1 if self._history else 0
        past = np.empty((*shape, WIDTH), np.float32), np.empty(shape), np.empty((*shape, 3))
        if self._history:
            _copy_history(*self._source, np.ascontiguousarray(rows, np.intp), self._history, *past)
        present = (
            self._positions[rows],
            intervals,
            self._latest[rows],
            self._numbers[rows] * intervals[..., None],
        )
        return Readings(self._now[rows], self._start[rows], self._names, self._variables, *present, *past)
