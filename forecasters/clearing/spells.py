"""Spells of fog in a series: which readings get a forecast, and how long each then waits for it to clear."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...sim.clock import INSTANT
from ...sim.forecasts.series import Series, TrainingData
from ...sim.sensors.readings import Readings
from ...sim.sensors.tables import STALE_SECONDS
from ...sim.variables import READING_LANE

HOUR = 3600.0

# The paper's: fog is this visibility or less, and for the time to clear, spells closer than this are one.
FOG, MERGED = 1100.0, 3 * HOUR


class Waits(NamedTuple):
    """Seconds until it clears. Where a gap or the record's end `censored` that, it is longer than these."""

    seconds: np.ndarray
    censored: np.ndarray

    def at(self, index: object) -> "Waits":
        return Waits(self.seconds[index], self.censored[index])  # pyright: ignore[reportArgumentType, reportCallIssue]

    def within(self, lead: float) -> np.ndarray:
        """1 where it cleared within a lead, 0 where it did not, and NaN where that is not known."""
        unknown = self.censored & (self.seconds < lead - INSTANT)
        return np.where(unknown, np.nan, ~self.censored & (self.seconds < lead + INSTANT))

    @property
    def known(self) -> np.ndarray:
        """The seconds, with NaN where they are censored."""
        return np.where(self.censored, np.nan, self.seconds)


def readings_in(lasting: float, interval: float) -> int:
    """How many clear readings in a row make it clear. Each stands for its interval."""
    return max(math.ceil(lasting / interval - INSTANT), 1)


def last_where(mask: np.ndarray) -> np.ndarray:
    """For each place on the last axis, the latest at or before it where a mask holds, or -1."""
    return np.maximum.accumulate(np.where(mask, np.arange(mask.shape[-1]), -1), axis=-1)


def _next_where(mask: np.ndarray) -> np.ndarray:
    """The same for the first at or after it, or the axis's length."""
    return mask.shape[-1] - 1 - last_where(mask[..., ::-1])[..., ::-1]


def _read(series: Series) -> np.ndarray:
    return series.values[: series.own, :, READING_LANE["visibility"]]


def foggy(series: Series, over: float) -> np.ndarray:
    """By site and sample: there is a new reading, of `over` or less. An instrument's ceiling is not fog."""
    return (_read(series) <= over) & ~series.capped[: series.own]


def unsettled(series: Series, over: float, lasting: float) -> np.ndarray:
    """The same, with the readings above it that have not yet stayed there for so long."""
    last = last_where(foggy(series, over))
    since = np.arange(series.samples) - last
    return (last >= 0) & (since < readings_in(lasting, series.interval)) & ~np.isnan(_read(series))


def onsets(series: Series, over: float, lasting: float) -> np.ndarray:
    """By site and sample, the sample at which the latest event began, or -1. It follows from the past alone."""
    fog = foggy(series, over)
    earlier = np.pad(last_where(fog)[:, :-1], ((0, 0), (1, 0)), constant_values=-1)
    is_new = (earlier < 0) | (np.arange(series.samples) - earlier > readings_in(lasting, series.interval))
    return last_where(fog & is_new)


def waits(series: Series, over: float, lasting: float) -> Waits:
    """By site and sample, until the visibility rises above `over` to stay there for so long.

    It is 0 where it has risen already. A reading stands in for those missing in the next quarter of an hour.
    """
    numbers, own = np.arange(series.samples), slice(series.own)
    observed = np.where(series.capped[own] & (series.observed[own] <= over), np.nan, series.observed[own])
    last = last_where(~np.isnan(observed))
    held = np.take_along_axis(observed, np.maximum(last, 0), axis=1)
    observed = np.where((numbers - last) * series.interval <= STALE_SECONDS, held, np.nan)
    needed = readings_in(lasting, series.interval)
    # It can have cleared wherever no fog is seen for long enough, and has if no reading is missing either.
    next_fog = _next_where(observed <= over)
    possible = (next_fog - numbers >= needed) | (next_fog == series.samples)
    certain = np.pad(_next_where(~(observed > over)) - numbers >= needed, ((0, 0), (0, 1)))
    first = np.pad(_next_where(possible), ((0, 0), (0, 1)), constant_values=series.samples)
    first = np.take_along_axis(first, numbers + foggy(series, over), axis=1)
    censored = ~np.take_along_axis(certain, first, axis=1)
    return Waits((first - numbers - censored) * series.interval, censored)


class Examples(NamedTuple):
    """A batch of readings as `predict` is shown them, and what followed, by world and site."""

    readings: Readings
    chosen: np.ndarray  # the sites that are in fog, and may be learned from
    waits: Waits


@dataclass(frozen=True)
class ClearingData(TrainingData):
    """What a `ClearingForecaster` learns from."""

    over: float = FOG  # what it will be asked about
    lasting: float | None = None  # None is the paper's rule: as long as each lead
    held_out: Sequence[np.ndarray] = ()  # by series, site and sample, in a random split of rows

    def allowed(self, number: int, every: float = 0.0) -> np.ndarray:
        """The readings of a series that may be learned from, at most one in so many seconds."""
        series = self.series[number]
        allowed = np.zeros((series.own, series.samples), bool)
        allowed[:, series.lead_in :: max(int(every / series.interval), 1)] = True
        return allowed & ~self.held_out[number] if self.held_out else allowed

    def examples(self, lasting: float, history: float = 0.0, every: float = 0.0) -> Iterator[Examples]:
        """The readings in fog, in batches."""
        for number, series in enumerate(self.series):
            chosen = foggy(series, self.over) & self.allowed(number, every)
            followed = Waits(*(array.T for array in waits(series, self.over, lasting)))
            for samples, readings in series.batches(np.flatnonzero(chosen.any(axis=0)), history):
                yield Examples(readings, chosen.T[samples], followed.at(samples))
