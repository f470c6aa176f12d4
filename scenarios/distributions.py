"""Distributions of scenario values, each given by its inverse CDF."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NORMAL_REACH = 6.0  # standard deviations
POISSON_TAIL = 1e-9  # the probability that is left beyond the largest count


class Distribution(ABC):
    """A value that is drawn for each world."""

    @abstractmethod
    def quantile(self, u: Floats) -> Floats:
        """The values at probabilities `u`, strictly between 0 and 1. They never fall as `u` rises."""

    @property
    @abstractmethod
    def bounds(self) -> tuple[float, float]:
        """Finite limits that no draw passes."""


Number = float | Distribution


def bounds(number: Number) -> tuple[float, float]:
    """The least and the greatest that a fixed or drawn number can be."""
    return number.bounds if isinstance(number, Distribution) else (number, number)


@dataclass(frozen=True)
class _Ranged(Distribution):
    low: float
    high: float

    @property
    def bounds(self) -> tuple[float, float]:
        return self.low, self.high


@dataclass(frozen=True)
class Uniform(_Ranged):
    """Angles are not wrapped: from 350° clockwise to 10° is `Uniform(350, 370)`."""

    def quantile(self, u: Floats) -> Floats:
        return np.minimum(self.low + u * (self.high - self.low), self.high)


@dataclass(frozen=True)
class LogUniform(_Ranged):
    def quantile(self, u: Floats) -> Floats:
        low, high = math.log(self.low), math.log(self.high)
        return np.clip(np.exp(low + u * (high - low)), self.low, self.high)


@dataclass(frozen=True)
class Normal(_Ranged):
    """A normal distribution, truncated to `low`..`high`."""

    mean: float
    sd: float

    @classmethod
    def within(cls, mean: float, sd: float, low: float, high: float) -> "Normal":
        return cls(max(low, mean - NORMAL_REACH * sd), min(high, mean + NORMAL_REACH * sd), mean, sd)

    def quantile(self, u: Floats) -> Floats:
        normal = NormalDist(self.mean, self.sd)
        first, last = normal.cdf(self.low), normal.cdf(self.high)
        values = np.vectorize(normal.inv_cdf, otypes=[float])(first + u * (last - first))
        return np.clip(values, self.low, self.high)


@dataclass(frozen=True)
class Choice(Distribution):
    """Equally likely values. One that is listed twice is twice as likely."""

    values: tuple[float, ...]

    @cached_property
    def _sorted(self) -> Floats:
        return np.sort(np.array(self.values, dtype=float))

    def quantile(self, u: Floats) -> Floats:
        return self._sorted.take(np.asarray(u * len(self.values), dtype=np.intp), mode="clip")

    @property
    def bounds(self) -> tuple[float, float]:
        return float(self._sorted[0]), float(self._sorted[-1])


@dataclass(frozen=True)
class Poisson(Distribution):
    mean: float

    @cached_property
    def _steps(self) -> Floats:
        """The CDF at each count below the largest."""
        counts = np.arange(int(self.mean + 10 * math.sqrt(self.mean)) + 20)
        log_factorials = np.cumsum(np.log(np.maximum(counts, 1)))
        cdf = np.cumsum(np.exp(counts * math.log(self.mean) - self.mean - log_factorials))
        return cdf[cdf < 1 - POISSON_TAIL]

    def quantile(self, u: Floats) -> Floats:
        return np.searchsorted(self._steps, u).astype(float)

    @property
    def bounds(self) -> tuple[float, float]:
        return 0.0, float(len(self._steps))


@dataclass(frozen=True)
class Rounded(Distribution):
    """The nearest whole numbers to another distribution's draws."""

    inner: Distribution

    def quantile(self, u: Floats) -> Floats:
        return np.rint(self.inner.quantile(u))

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = self.inner.bounds
        return float(round(low)), float(round(high))


@dataclass(frozen=True)
class Periods(Distribution):
    """Whole Unix seconds, uniform over periods that are in order. Each period excludes its end."""

    periods: tuple[tuple[int, int], ...]

    @cached_property
    def _ends_and_totals(self) -> tuple[Floats, Floats]:
        starts, ends = np.array(self.periods, dtype=float).T
        return ends, np.cumsum(ends - starts)

    def quantile(self, u: Floats) -> Floats:
        ends, totals = self._ends_and_totals
        elapsed = np.minimum(np.floor(u * totals[-1]), totals[-1] - 1)
        period = np.searchsorted(totals, elapsed, side="right")
        return ends[period] - (totals[period] - elapsed)

    @property
    def bounds(self) -> tuple[float, float]:
        return float(self.periods[0][0]), float(self.periods[-1][1] - 1)
