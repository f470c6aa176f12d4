"""Readings at regular times, from a station or from a simulated voyage: what forecasters learn from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..clock import INSTANT
from ..sensors.readings import Readings
from ..sensors.tables import STALE_INTERVALS, STALE_SECONDS
from ..variables import READING_LANE, SUN

# Readings are handed out in batches of about this many samples.
_BATCH_SAMPLES = 200_000

Truth = Callable[[np.ndarray, np.ndarray], NDArray[np.float32]]


@dataclass(frozen=True)
class Series:
    """Arrays are by site and sample. A sample holds what was delivered in the interval up to its time."""

    name: str
    sites: tuple[str, ...]
    variables: tuple[str, ...]  # those that it measures
    start: float  # the Unix time of the first sample
    interval: float
    values: NDArray[np.float32]  # with a last axis as in READING_LANE
    normals: NDArray[np.float64]  # where each was taken; NaN if that is not known
    observed: NDArray[
        np.float32
    ]  # the visibility to forecast: as read at a station, and true in a simulation
    capped: NDArray[np.bool_]  # `observed` means "at least this"
    neighbours: int = 0  # so many of the last sites are other stations, nearest first, which are not forecast
    drones: tuple[int, ...] = ()  # the sites whose earlier readings were taken somewhere else
    lead_in: int = 0  # the samples before this one are history only
    # Of a simulation, for training: the true visibility at Unix times and normals, up to the last sample.
    truth: Truth | None = None
    seasonal: bool = True  # its weather has a real place's days and seasons, as a plain scenario's has not

    @property
    def samples(self) -> int:
        return self.values.shape[1]

    @property
    def own(self) -> int:
        """The number of sites that are forecast."""
        return len(self.sites) - self.neighbours

    @property
    def times(self) -> np.ndarray:
        """Unix times."""
        return self.start + self.interval * np.arange(self.samples)

    def table(self, variables: Sequence[str]) -> NDArray[np.float32]:
        """(sites, samples, variables), which may include `solar_elevation`."""
        table = self.values[..., [0 if name == SUN else READING_LANE[name] for name in variables]]
        if SUN in variables:
            from .sunlight import solar_elevation

            table[..., list(variables).index(SUN)] = solar_elevation(self.times, self.normals)
        return table

    def ahead(self, lead: float, values: np.ndarray | None = None) -> np.ndarray:
        """For each sample, what is `observed` a whole number of intervals later, or those `values` then."""
        values, steps = self.observed if values is None else values, round(lead / self.interval)
        later = np.full_like(values, np.nan if values.dtype.kind == "f" else 0)
        later[:, : max(self.samples - steps, 0)] = values[:, steps:]
        return later

    def samples_before(self, unix_time: float) -> int:
        return int(np.clip(np.ceil((unix_time - self.start) / self.interval - INSTANT), 0, self.samples))

    def part(self, first: int, end: int) -> "Series":
        """A copy of some samples, which holds nothing of the later ones."""
        arrays = {name: getattr(self, name)[:, first:end].copy() for name in _BY_SITE}
        start, whole = self.start + first * self.interval, self.truth
        last = start + (end - first - 1) * self.interval + INSTANT
        truth = whole and (
            lambda time, normals: np.where(time <= last, whole(time, normals), np.float32("nan"))
        )
        return replace(self, start=start, lead_in=max(self.lead_in - first, 0), truth=truth, **arrays)

    def alone(self) -> "Series":
        """Without its neighbours."""
        arrays = {name: getattr(self, name)[: self.own] for name in _BY_SITE}
        return (
            replace(self, sites=self.sites[: self.own], neighbours=0, **arrays) if self.neighbours else self
        )

    def readings(self, samples: np.ndarray, history: float) -> Readings:
        """What a forecaster is shown at some samples, as a batch. Its clock starts after the lead-in."""
        count = int(history / self.interval + INSTANT) + 1 if history else 0
        past = samples[:, None] + np.arange(1 - count, 1)
        sites, now = np.arange(len(self.sites))[:, None], (samples - self.lead_in) * self.interval
        at = sites, np.maximum(past, 0)[:, None]
        values, places = self.values[at], self.normals[at]
        times = np.repeat((past[:, None] - self.lead_in) * self.interval, len(sites), axis=1).astype(float)
        if (before := np.broadcast_to((past < 0)[:, None], times.shape)).any():
            values[before] = places[before] = times[before] = np.nan

        last = self._last_valid[:, samples].swapaxes(0, 1)
        latest = self.values[sites, last, np.arange(last.shape[-1])]
        kept_for = np.full(sites.shape, max(STALE_INTERVALS * self.interval, STALE_SECONDS))
        kept_for[list(self.drones)] = 0
        latest[(samples[:, None, None] - last) * self.interval > kept_for] = np.nan
        return Readings(
            now.astype(float),
            np.full(len(samples), self.start + self.lead_in * self.interval),
            self.sites,
            self.variables,
            self.normals[:, samples].swapaxes(0, 1).copy(),
            np.full(last.shape[:2], float(self.interval)),
            latest,
            np.multiply(last - self.lead_in, self.interval, dtype=float),
            values,
            times,
            places,
        )

    def batches(
        self, samples: np.ndarray, history: float, most: int | None = None
    ) -> Iterator[tuple[np.ndarray, Readings]]:
        """The same in batches of a bounded size, each with its samples."""
        size = max(int(_BATCH_SAMPLES / len(self.sites) / (history / self.interval + 8)), 1)
        size = min(size, most or size)
        for first in range(0, len(samples), size):
            yield samples[first : first + size], self.readings(samples[first : first + size], history)

    @cached_property
    def _last_valid(self) -> NDArray[np.int32]:
        numbers = np.arange(self.samples, dtype=np.int32)[:, None]
        return np.maximum.accumulate(np.where(np.isnan(self.values), np.int32(0), numbers), axis=1)


_BY_SITE = ("values", "normals", "observed", "capped")


@dataclass(frozen=True)
class TrainingData:
    """What `Forecaster.fit` learns from. Its series have one interval, and end before any test period."""

    series: Sequence[Series]
    seed: int = 0
    progress: Callable[[float, str], None] = lambda share, news: None
    curve: list[tuple[str, int, float, float]] = field(default_factory=list)

    def log_epoch(self, part: str, epoch: int, loss: float, validation_loss: float) -> None:
        """Add a point to the learning curve of a network."""
        self.curve.append((part, epoch, float(loss), float(validation_loss)))
