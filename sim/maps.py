"""A few maps of the wind in memory, and a forecast made from them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Axis = NDArray[np.float64]
Winds = NDArray[np.float32]

# From this ratio of the mean wind to the spread, speed is as good as normal.
NORMAL_RATIO = 40.0


def as_complex(wind: np.ndarray) -> np.ndarray:
    """From a last axis of east and north, to east + i north."""
    return np.ascontiguousarray(wind, np.float32).view(np.complex64)[..., 0]


def as_components(wind: np.ndarray) -> Winds:
    return np.ascontiguousarray(wind, np.complex64)[..., None].view(np.float32)


def last_seen(newest_first: np.ndarray) -> np.ndarray:
    """Of maps along the first axis: the newest, in which a missing cell keeps its last value."""
    latest = newest_first[0]
    for earlier in newest_first[1:]:
        if not (missing := np.isnan(latest)).any():
            break
        latest = np.where(missing, earlier, latest)
    return latest


def chance_of_less_wind(speed: ArrayLike, spread: ArrayLike, threshold: ArrayLike) -> np.ndarray:
    """By Rice's distribution: each component is normal, with this spread, about a mean wind of this speed."""
    from scipy.special import chndtr, ndtr

    spread = np.maximum(np.asarray(spread, float), 1e-9)
    mean, limit = speed / spread, np.maximum(threshold, 0) / spread
    exact = chndtr(np.minimum(limit, 2 * NORMAL_RATIO) ** 2, 2, np.minimum(mean, NORMAL_RATIO) ** 2)
    return np.where(mean < NORMAL_RATIO, exact, ndtr(limit - np.hypot(mean, 1)))


def spacing_of(lat: Axis, lon: Axis) -> tuple[float, float]:
    """Degrees of latitude and of longitude between neighbouring cells."""
    return float(np.ptp(lat) / (len(lat) - 1)), float(np.ptp(lon) / (len(lon) - 1))


def goes_round(lon: Axis) -> bool:
    """Whether the last column is the western neighbour of the first."""
    step = np.ptp(lon) / (len(lon) - 1)
    return bool(abs(len(lon) * step - 360) < 0.1 * step)


class Maps(NamedTuple):
    """The oldest comes first. A cell without data is NaN, and so is all of a map that never came."""

    wind: Winds  # by time, latitude and longitude; then east and north
    lat: Axis  # both ascend evenly, and `lon` may run past 180
    lon: Axis
    time: float  # the Unix time of the last, which has data and from which leads count
    interval: float

    @property
    def times(self) -> Axis:
        return self.time - self.interval * np.arange(len(self.wind), dtype=np.float64)[::-1]

    @property
    def spacing(self) -> tuple[float, float]:
        return spacing_of(self.lat, self.lon)

    @property
    def wraps(self) -> bool:
        return goes_round(self.lon)


class WindForecast(NamedTuple):
    """On the grid of the maps that it was made from. It is NaN where there is no forecast."""

    wind: Winds  # the mean: by lead, latitude and longitude; then east and north
    spread: Winds | None = None  # the standard deviation of each component's error, by lead and cell
