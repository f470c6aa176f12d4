"""What the default model is shown: the latest map, its changes, and the last days' mean and daily cycle."""

from typing import NamedTuple

import numpy as np

from ...sim.maps import as_components
from .past import Past, smoothed

_HOUR, _DAY = 3600.0, 86400.0
_DAYS, _MOST_STEPS = 5, 128

# In cells. Each change is split into what is finer than these, between them, and coarser.
_SCALES = 7, 27


class Features(NamedTuple):
    """Each vector is a weighted sum of past maps."""

    lags: tuple[int, ...]
    mixture: np.ndarray  # by vector and lag: the latest, the mean's difference from it, and then the changes

    @classmethod
    def at_interval(cls, interval: float) -> "Features":
        day = max(round(_DAY / interval), 1)
        phases = sorted({round(hours * _HOUR / interval) for hours in (6, 12, 18)} - {0, day})
        days = range(min(_DAYS, _MOST_STEPS // day))
        recent = sorted({1, 2, 3, *(lag for lag in (*phases, day) if lag <= _MOST_STEPS)})
        daily = [number * day + phase for number in days for phase in (0, *phases)] or [0, *recent]
        lags = sorted({0, *recent, *daily, len(days) * day})
        at = dict(zip(lags, np.eye(len(lags)), strict=True))
        cycle = [
            sum(at[d * day + p] - at[d * day] * (1 - p / day) - at[d * day + day] * p / day for d in days)
            / len(days)
            for p in (phases if days else ())
        ]
        mean = sum(at[lag] for lag in daily) / len(daily)
        rows = [at[0], mean - at[0], *(at[0] - at[lag] for lag in recent), *cycle]
        return cls(tuple(lags), np.array(rows, np.float32))

    def vectors(self, past: Past) -> np.ndarray:
        flat = as_components(past.wind).reshape(len(self.lags), -1)
        return (self.mixture @ flat).view(np.complex64).reshape(-1, *past.known.shape)

    @property
    def channels(self) -> int:
        return 2 * len(self.mixture) + 9

    def for_network(self, past: Past, vectors: np.ndarray, scale: float) -> np.ndarray:
        """By channel, latitude and longitude."""
        vectors, speeds = vectors / scale, np.abs(past.wind) / scale
        lat, solar_time = np.radians(past.lat)[:, None], _solar_time(past)
        places = np.sin(lat), np.cos(lat), np.sin(solar_time), np.cos(solar_time)
        others = speeds[0], speeds.mean(axis=0), *places, past.fresh, past.had[1], past.had.mean()
        planes = [*np.real(vectors), *np.imag(vectors), *np.broadcast_arrays(*others)]
        return np.array(planes, np.float32)

    @property
    def regressors(self) -> int:
        return (len(_SCALES) + 1) * len(self.mixture) + 9

    def for_regression(self, past: Past, vectors: np.ndarray) -> np.ndarray:
        """Slopes let it move the pattern, and harmonics of the solar time give it a daily cycle."""
        middle, coarse = (smoothed(vectors, cells) for cells in _SCALES)
        finest = vectors[0] - smoothed(vectors[:1], 3)[0]
        slopes = [
            cells / 2 * np.gradient(field[0], axis=axis)
            for field, cells in zip((middle, coarse), _SCALES, strict=True)
            for axis in (0, 1)
        ]
        harmonics = [np.exp(1j * turns * _solar_time(past)) for turns in (-2, -1, 1, 2)]
        others = np.broadcast_arrays(finest, *slopes, *harmonics)
        return np.concatenate([vectors - middle, middle - coarse, coarse, others], dtype=np.complex64)


def _solar_time(past: Past) -> np.ndarray:
    """In radians from midnight."""
    return np.radians(past.lon) + past.time % _DAY / _DAY * 2 * np.pi
