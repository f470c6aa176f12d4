"""What the survival model sees: the weather so far, the fog in question, and the sun that is to come.

Stored weights follow their order, so a change here needs a new format version.
"""

from collections.abc import Sequence

import numpy as np

from .past import Past
from .spells import HOUR, last_where, readings_in

# The steps ahead, as far as the readings allow. The first is now, for a visibility that has just risen.
_STEPS = np.array([0, 1 / 6, 1 / 3, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18, 24]) * HOUR

# So many of the last features say what is asked, and about when: all of `coming`, and most of `fog`.
OF_QUESTION = 14

_LAGS = (600.0, 1800.0, HOUR, 3 * HOUR)
_LEAST_VISIBILITY, _MOST_VISIBILITY = 20.0, 10_000.0
_YEAR = 365.2422 * 24 * HOUR


def steps_ahead(interval: float) -> np.ndarray:
    return np.unique(np.round(_STEPS / interval)) * interval


def _mean(values: np.ndarray) -> np.ndarray:
    """Of what there is in each row."""
    known = ~np.isnan(values)
    count = known.sum(axis=1)
    return np.where(known, values, 0).sum(axis=1) / np.where(count, count, np.nan)


def _logarithm(visibility: np.ndarray) -> np.ndarray:
    return np.log(np.clip(visibility, _LEAST_VISIBILITY, _MOST_VISIBILITY) / 1000)


def _stacked(columns: Sequence[np.ndarray]) -> np.ndarray:
    return np.stack(columns, axis=-1, dtype=np.float32)


def weather(past: Past, step: float) -> np.ndarray:
    """By row: what does not depend on the visibility that is waited for."""

    def last(hours: float, values: np.ndarray) -> np.ndarray:
        return values[:, -1 - max(round(hours * HOUR / step), 1) :]

    def change(hours: float, values: np.ndarray) -> np.ndarray:
        return values[:, -1] - last(hours, values)[:, 0]

    def jitter(hours: float, values: np.ndarray) -> np.ndarray:
        return _mean(np.abs(np.diff(last(hours, values))))

    air, dew, sea = (past.read(name) - 283 for name in ("air_temperature", "dew_point", "sea_temperature"))
    visibility, wind = _logarithm(past.read("visibility")), np.sqrt(np.abs(past.read("wind_speed")))
    spread, rain = np.log(np.maximum(air - dew, 0) + 0.3), np.log1p(np.abs(past.read("rain")) * 3.6e7)
    speed, cloud, pressure = past.read("wind_speed")[:, -1], past.read("cloud"), past.read("pressure") / 100
    bearing = np.radians(np.where(speed > 0, past.read("wind_from")[:, -1], np.nan))
    earlier, lately, sun, opposite = past.sun(np.array([-3, -0.5, 0, 12]) * HOUR).T
    radiation = _mean(past.read("solar_radiation")[:, -max(round(HOUR / step), 1) :])
    lags = sorted({round(lag / step) * step / HOUR for lag in _LAGS} - {0})
    columns = [
        *(values[:, -1] for values in (visibility, air, spread, wind, cloud)),
        np.sqrt(np.abs(past.read("wind_gust")[:, -1])),
        *(change(hours, visibility) for hours in lags),
        *(change(hours, values) for values in (air, wind, pressure) for hours in (1, 3)),
        *(_mean(last(hours, visibility)) for hours in (3, 6, 12, 24)),
        *(np.fmin.reduce(last(hours, visibility), axis=1) - visibility[:, -1] for hours in (3, 6)),
        *(jitter(hours, visibility) for hours in (3, 6)),
        *(_mean(last(hours, values)) for values in (spread, wind, cloud) for hours in (6, 24)),
        *(_mean(last(hours, air)) - air[:, -1] for hours in (6, 24)),
        np.fmax.reduce(air, axis=1) - np.fmin.reduce(air, axis=1),
        np.sqrt(jitter(3, air)),
        dew[:, -1] - _mean(dew),
        *(sea[:, -1] - values[:, -1] for values in (air, dew)),
        np.isnan(sea[:, -1]),
        *(wave(order * bearing) for wave in (np.sin, np.cos) for order in (1, 2)),
        *(speed * wave(bearing) for wave in (np.sin, np.cos)),
        _mean(rain[:, -max(round(HOUR / step), 1) :]),
        _mean(last(6, rain)),
        np.where(lately > 0, radiation / (1000 * np.maximum(lately, 0) + 50), np.nan),  # of a clear sky's
        sun,
        sun - earlier,
        sun + opposite,  # how far it is summer
        np.sin(2 * np.pi * past.time / _YEAR) * np.sign(past.normals[:, 2]),  # and spring
    ]
    return _stacked(columns)


def clear_readings(visibility: np.ndarray, over: np.ndarray) -> np.ndarray:
    """How many steps ago each row was last in fog."""
    return visibility.shape[1] - 1 - last_where(visibility <= over[:, None])[:, -1]


def fog(visibility: np.ndarray, over: np.ndarray, lasting: np.ndarray | float, step: float) -> np.ndarray:
    """By row: what does depend on it."""
    hours, level, stayed = step / HOUR, _logarithm(over), clear_readings(visibility, over)
    needed = np.broadcast_to(readings_in(lasting, step), over.shape)
    depth = _logarithm(visibility[:, -1]) - level
    age = visibility.shape[1] - 1 - last_where(visibility > over[:, None])[:, -1]
    columns = [
        np.log(age * hours + 0.5),
        _mean(np.where(np.isnan(visibility), np.nan, visibility <= over[:, None])),
        level,
        np.square(level),
        depth,
        np.exp(2 * np.minimum(depth, 0)),
        np.sqrt((needed - 1) * hours),
        np.where(stayed > 0, np.sqrt(np.maximum(needed - stayed, 0) * hours), 0),
    ]
    return _stacked(columns)


def coming(past: Past, steps: np.ndarray) -> np.ndarray:
    """By row and step ahead: what is known of the time at which it ends."""
    sun = past.sun(np.concatenate([steps, steps - HOUR, steps + 2 * HOUR])).reshape(-1, 3, len(steps))
    then, before, after = sun.swapaxes(0, 1)
    widths, daylight = np.diff(steps, prepend=0) / HOUR, np.maximum(then, 0)
    columns = [
        *(np.log(steps / HOUR + 0.25), np.sqrt(widths), steps == steps[1]),
        *(then, then - before, np.sqrt(daylight), np.maximum(after, 0)),
        np.sqrt(np.cumsum(daylight * widths, axis=1)),
    ]
    return _stacked(np.broadcast_arrays(*columns))
