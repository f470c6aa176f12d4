"""Spells of fog in a record: which readings get a forecast, and how long each then waits for it to clear."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...sim.clock import INSTANT
from ...sim.forecasts.series import Series
from ...sim.sensors.tables import STALE_SECONDS
from ...sim.variables import READING_LANE

HOUR = 3600.0

# The paper's: fog is this visibility or less, and for the time to clear, spells closer than this are one.
FOG, MERGED = 1100.0, 3 * HOUR
HORIZONS = (HOUR, 2 * HOUR, 3 * HOUR)


class Waits(NamedTuple):
    """Seconds until it clears. Where a gap or the record's end `censored` that, it takes longer."""

    seconds: np.ndarray
    censored: np.ndarray

    def at(self, index: Any) -> "Waits":
        return Waits(self.seconds[index], self.censored[index])

    def within(self, lead: float) -> np.ndarray:
        """1 where it cleared within a lead, 0 where it did not, and NaN where that is not known."""
        unknown = self.censored & (self.seconds < lead - INSTANT)
        return np.where(unknown, np.nan, ~self.censored & (self.seconds < lead + INSTANT))

    @property
    def known(self) -> np.ndarray:
        """The seconds, with NaN where they are censored."""
        return np.where(self.censored, np.nan, self.seconds)


def readings_in(lasting: Any, interval: float) -> Any:
    """How many clear readings in a row make it clear. Each stands for its interval."""
    return np.maximum(np.ceil(lasting / interval - INSTANT), 1)


def last_where(mask: np.ndarray) -> np.ndarray:
    """For each place on the last axis, the latest at or before it where a mask holds, or -1."""
    return np.maximum.accumulate(np.where(mask, np.arange(mask.shape[-1]), -1), axis=-1)


def _next_where(mask: np.ndarray) -> np.ndarray:
    """The same for the first at or after it, or the axis's length."""
    return mask.shape[-1] - 1 - last_where(mask[..., ::-1])[..., ::-1]


class Spells(NamedTuple):
    """Visibility by site and sample, as are all the results. An instrument's ceiling is never fog."""

    read: np.ndarray
    observed: np.ndarray  # in a simulation, the truth
    capped: np.ndarray
    interval: float

    @classmethod
    def of(cls, series: Series) -> "Spells":
        arrays = series.values[..., READING_LANE["visibility"]], series.observed, series.capped
        read, observed, capped = (array[: series.own] for array in arrays)
        return cls(read, observed, capped, series.interval)

    def foggy(self, over: float) -> np.ndarray:
        """There is a new reading, of `over` or less."""
        return (self.read <= over) & ~self.capped

    def lately_foggy(self, over: float, lasting: float) -> np.ndarray:
        """The last such reading is too recent for the fog to have stayed away so long."""
        last = last_where(self.foggy(over))
        return (last >= 0) & (self._numbers - last < readings_in(lasting, self.interval))

    def onsets(self, over: float, lasting: float) -> np.ndarray:
        """The sample at which the latest event began, or -1. It follows from the past alone."""
        fog = self.foggy(over)
        earlier = np.pad(last_where(fog)[:, :-1], ((0, 0), (1, 0)), constant_values=-1)
        is_new = (earlier < 0) | (self._numbers - earlier > readings_in(lasting, self.interval))
        return last_where(fog & is_new)

    def waits(self, over: float, lasting: float) -> Waits:
        """Until the visibility rises above `over`, to stay there for so long. It is 0 if it has risen.

        An observation stands for those that are missing in the next quarter of an hour.
        """
        numbers, end = self._numbers, self.read.shape[1]
        observed = np.where(self.capped & (self.observed <= over), np.nan, self.observed)
        last = last_where(~np.isnan(observed))
        held = np.take_along_axis(observed, np.maximum(last, 0), axis=1)
        observed = np.where((numbers - last) * self.interval <= STALE_SECONDS, held, np.nan)
        # It may have cleared where no fog is seen for long enough, and it has if nothing is missing there.
        needed, next_fog = readings_in(lasting, self.interval), _next_where(observed <= over)
        possible = (next_fog - numbers >= needed) | (next_fog == end)
        certain = np.pad(_next_where(~(observed > over)) - numbers >= needed, ((0, 0), (0, 1)))
        first = np.pad(_next_where(possible), ((0, 0), (0, 1)), constant_values=end)
        first = np.take_along_axis(first, numbers + self.foggy(over), axis=1)
        censored = ~np.take_along_axis(certain, first, axis=1)
        return Waits((first - numbers - censored) * self.interval, censored)

    def ended_events(self, over: float, lasting: float) -> int:
        """How many were seen to clear."""
        waits = self.waits(over, lasting)
        site, sample = np.nonzero(self.foggy(over) & ~waits.censored)
        return len(np.unique(site + 1j * self.onsets(over, lasting)[site, sample]))

    @property
    def _numbers(self) -> np.ndarray:
        return np.arange(self.read.shape[1])


def end_to_end(parts: Sequence[np.ndarray], gap: int, filler: Any) -> np.ndarray:
    """Arrays by site and sample as one site, with a gap after each of theirs."""
    padded = [np.hstack([part, np.full((len(part), gap), filler, part.dtype)]) for part in parts]
    return np.concatenate([part.ravel() for part in padded])[None]
