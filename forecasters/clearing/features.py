"""What the survival model sees: the weather so far, the fog in question, and the sun that is to come."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...sim.earth import to_normal
from ...sim.forecasts.sunlight import solar_elevation
from ...sim.plugins import Readings, Trained
from ...sim.variables import SUN
from .spells import HOUR, last_where

HISTORY = 24 * HOUR

_READ = (
    *("visibility", "wind_speed", "wind_from", "air_temperature", "dew_point", "sea_temperature"),
    *("pressure", "rain", "cloud", "wind_gust", "relative_humidity", "solar_radiation"),
)
_LAGS = (600.0, 1800.0, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR)
_SPANS = (3 * HOUR, 6 * HOUR, 12 * HOUR, 24 * HOUR)
_LEAST_VISIBILITY, _MOST_VISIBILITY = 20.0, 10_000.0
_YEAR = 365.2422 * 24 * HOUR

# With no position to go by, the sun of any one place serves as a clock and a calendar.
_ANYWHERE = to_normal(45.0, 0.0)


class Past(NamedTuple):
    """Of some sites, as rows."""

    values: np.ndarray  # by row, sample and variable of _READ, oldest first
    time: np.ndarray  # Unix time
    normals: np.ndarray

    @classmethod
    def of(cls, readings: Readings, trained: Trained) -> "Past":
        """Of every site of every world. It holds nothing that the model was not trained with."""
        used = [name for name in _READ if name in trained.variables and name in readings.variables]
        columns, count = [_READ.index(name) for name in used], round(HISTORY / trained.interval) + 1
        window = readings.window(used, trained.interval, count)
        values = np.full((*window.shape[:-1], len(_READ)), np.nan, np.float32)
        values[..., columns] = window
        values[..., -1, columns] = np.stack([readings.latest(name) for name in used], axis=-1)
        time = np.repeat(readings.start + readings.time, len(readings.sites))
        normals = readings.normals.reshape(-1, 3)
        return cls(
            values.reshape(-1, count, len(_READ)),
            time,
            normals if SUN in trained.variables else np.broadcast_to(_ANYWHERE, normals.shape),
        )

    def take(self, rows: np.ndarray) -> "Past":
        return Past(*(array[rows] for array in self))

    def read(self, variable: str) -> np.ndarray:
        return np.ascontiguousarray(self.values[..., _READ.index(variable)])

    def sun(self, later: np.ndarray) -> np.ndarray:
        """The sine of its elevation, by row and each of some seconds from now."""
        return np.sin(np.radians(solar_elevation(self.time[:, None] + later, self.normals[:, None])))


def _steps(times: Sequence[float], interval: float) -> list[int]:
    return sorted({round(time / interval) for time in times} - {0})


def _mean(values: np.ndarray) -> np.ndarray:
    """Of what there is in each row."""
    known = ~np.isnan(values)
    count = known.sum(axis=1)
    return np.where(known, values, 0).sum(axis=1) / np.where(count, count, np.nan)


def _logarithm(visibility: np.ndarray) -> np.ndarray:
    return np.log(np.clip(visibility, _LEAST_VISIBILITY, _MOST_VISIBILITY) / 1000)


def weather(past: Past, interval: float) -> dict[str, np.ndarray]:
    """What does not depend on the visibility that is waited for."""
    made: dict[str, np.ndarray] = {}
    lags, spans = _steps(_LAGS, interval), _steps(_SPANS, interval)
    hour, hours = (max(round(time / interval), 1) for time in (HOUR, 3 * HOUR))
    air, dew, sea, speed = map(past.read, ("air_temperature", "dew_point", "sea_temperature", "wind_speed"))
    bearing = np.radians(np.where(speed == 0, 0, past.read("wind_from")))
    visibility = _logarithm(past.read("visibility"))
    followed = {
        "air": air - 283,
        "spread": np.log(np.maximum(air - dew, 0) + 0.3),
        "humidity": np.log(np.maximum(1 - past.read("relative_humidity"), 0) + 0.015),
        "wind": np.sqrt(speed),
        "east": -speed * np.sin(bearing),
        "north": -speed * np.cos(bearing),
        "pressure": past.read("pressure") / 100 - 1013,
        "cloud": past.read("cloud"),
        "gust": np.sqrt(past.read("wind_gust")),
    }
    for name, values in followed.items():
        made[name] = values[:, -1]
        for lag in (hour, hours):
            made[f"{name}.change{lag}"] = values[:, -1] - values[:, -1 - lag]
    made["visibility"] = visibility[:, -1]
    for lag in lags:
        made[f"visibility.change{lag}"] = visibility[:, -1] - visibility[:, -1 - lag]
    for span in spans:
        recent = visibility[:, -1 - span :]
        made[f"visibility.mean{span}"] = _mean(recent)
        if span in spans[:2]:
            made[f"visibility.least{span}"] = np.fmin.reduce(recent, axis=1) - recent[:, -1]
            made[f"visibility.jitter{span}"] = _mean(np.abs(np.diff(recent)))
    for name in ("air", "spread", "wind", "cloud"):
        for span in spans[1::2]:
            made[f"{name}.mean{span}"] = _mean(followed[name][:, -1 - span :]) - (
                made[name] if name == "air" else 0
            )
    made["air.range"] = np.fmax.reduce(air, axis=1) - np.fmin.reduce(air, axis=1)
    made["air.jitter"] = np.sqrt(_mean(np.abs(np.diff(air[:, -1 - hours :]))))
    made["dew.change"] = dew[:, -1] - _mean(dew)
    made["sea.air"], made["sea.dew"] = sea[:, -1] - air[:, -1], sea[:, -1] - dew[:, -1]
    turn = np.where(speed[:, -1] > 0, bearing[:, -1], np.nan)
    for order in (1, 2):
        made[f"bearing.sin{order}"], made[f"bearing.cos{order}"] = np.sin(order * turn), np.cos(order * turn)
    rain = np.log1p(past.read("rain") * 3.6e7)
    made["rain.now"], made["rain.mean"] = _mean(rain[:, -hour:]), _mean(rain[:, -spans[1] :])
    sun = past.sun(np.array([-3, -0.5, 0, 12]) * HOUR)
    radiation = _mean(past.read("solar_radiation")[:, -hour:])
    made["radiation"] = np.sqrt(np.maximum(radiation, 0))
    made["radiation.share"] = np.where(
        sun[:, 1] > 0, radiation / (1000 * np.maximum(sun[:, 1], 0) + 50), np.nan
    )
    made["sun.now"], made["sun.rise"] = sun[:, 2], sun[:, 2] - sun[:, 0]
    made["sun.season"] = sun[:, 2] + sun[:, 3]
    made["sun.spring"] = np.sin(2 * np.pi * past.time / _YEAR) * np.sign(past.normals[:, 2])
    return made


def fog(
    visibility: np.ndarray, over: np.ndarray, lasting: np.ndarray, interval: float
) -> dict[str, np.ndarray]:
    """What does. The visibility is by row and sample."""
    under, last = visibility <= over[:, None], visibility.shape[1] - 1
    hours, level = interval / HOUR, _logarithm(over)
    needed = np.maximum(np.ceil(lasting / interval - 1e-6), 1)
    stayed = last - last_where(under)[:, -1]
    made = {
        "over": level,
        "depth": _logarithm(visibility[:, -1]) - level,
        "lasting": np.sqrt((needed - 1) * hours),
        "risen": stayed > 0,
        "remaining": np.where(stayed > 0, np.sqrt(np.maximum(needed - stayed, 0) * hours), 0),
        "age": np.log((last - last_where(visibility > over[:, None])[:, -1]) * hours + 0.5),
    }
    for span in _steps(_SPANS, interval):
        recent = visibility[:, -1 - span :]
        made[f"share{span}"] = _mean(np.where(np.isnan(recent), np.nan, under[:, -1 - span :]))
    return made


def coming(past: Past, steps: np.ndarray) -> dict[str, np.ndarray]:
    """By row and step: what is known of the time at which each ends. The first is now."""
    sun = past.sun(np.concatenate([steps, steps - HOUR, steps + 2 * HOUR])).reshape(-1, 3, len(steps))
    now, before, after = sun.swapaxes(0, 1)
    widths = np.diff(steps, prepend=0) / HOUR
    return {
        "lead": np.broadcast_to(np.log(steps / HOUR + 0.25), now.shape),
        "first": np.broadcast_to(np.arange(len(steps)) == 1, now.shape),
        "width": np.broadcast_to(np.sqrt(widths), now.shape),
        "height": now,
        "daylight": np.sqrt(np.maximum(now, 0)),
        "rising": now - before,
        "then": np.maximum(after, 0),
        "warmth": np.sqrt(np.cumsum(np.maximum(now, 0) * widths, axis=1)),
    }
