"""Scores of wind maps, gathered a few maps at a time."""

import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd
from scipy.ndimage import map_coordinates
from scipy.special import ndtr

from ...sim.maps import WindForecast, as_complex, chance_of_less_wind

# Of an error whose two components are normal, 90% lies within so many of their standard deviations.
_RADIUS_90 = math.sqrt(-2 * math.log(0.1))

# Forecasts are sorted by spread into bins that are each 26% wider than the last, from 0.1 m/s to 25 m/s.
_LEAST_SPREAD, _BINS_A_DECADE, _SPREAD_BINS = 0.1, 10, 25

_STRENGTHS, _DISTANCES, _FARTHEST = 129, 513, 6.0


def threshold_column(name: str, threshold: float) -> str:
    return f"{name}_over_{threshold:g}_ms"


def chance_over(speed: np.ndarray, spread: np.ndarray, threshold: float) -> np.ndarray:
    """That the wind reaches a threshold, if each component is normal about a mean wind of this speed.

    The speed then has the Rice distribution. A table gives it to 0.0002, many times faster than its series.
    """
    spread = np.maximum(spread, 1e-6)
    distance = np.clip((threshold - speed) / spread, -_FARTHEST, _FARTHEST)
    places = spread / (spread + speed) * (_STRENGTHS - 1), (distance / _FARTHEST + 1) / 2 * (_DISTANCES - 1)
    return map_coordinates(_rice_table(), places, order=1, mode="nearest")


@cache
def _rice_table() -> np.ndarray:
    """By spread ÷ (spread + speed), and by how many spreads the threshold lies above the speed."""
    speed = 1 / np.linspace(0, 1, _STRENGTHS)[1:, None] - 1
    distance = np.linspace(-_FARTHEST, _FARTHEST, _DISTANCES)
    return np.vstack([ndtr(-distance), 1 - chance_of_less_wind(speed, 1, speed + distance)])


class Tally:
    """Of several forecasters at one lead on one grid. A cell counts when all have it and it was observed."""

    def __init__(
        self, labels: Sequence[str], lat: np.ndarray, columns: int, thresholds: Sequence[float]
    ) -> None:
        self._labels, self._thresholds = list(labels), thresholds
        self._area = np.maximum(np.cos(np.radians(lat)), 0)
        self.count = np.zeros((len(lat), columns), int)
        self._squares = np.zeros((len(labels), *self.count.shape))
        self._bins = np.zeros((len(labels), 3, _SPREAD_BINS))

    def add(self, forecasts: Mapping[str, WindForecast], observed: np.ndarray) -> pd.DataFrame:
        """Arrays are by time and cell. Returns a row for each forecaster and time, with its mean errors."""
        known = counted = _is_known(observed)
        for forecast in forecasts.values():
            counted = counted & _is_known(forecast.wind)
        self.count += counted.sum(axis=0)
        cells = _Cells(counted, self._area)
        seen = cells.wind(observed)
        speed = np.abs(seen)
        shared = {
            "cells": cells.count,
            "observed_cells": _total(known),
            "area_cells": cells.area,
            "observed_peak_ms": np.where(cells.count, speed.max(axis=(1, 2)), np.nan),
        }
        rows = []
        for number, label in enumerate(self._labels):
            own = {
                "forecaster": label,
                **shared,
                **self._errors(number, forecasts[label], seen, speed, cells),
            }
            rows.append(pd.DataFrame(own))
        return pd.concat(rows, ignore_index=True)

    def _errors(
        self, number: int, forecast: WindForecast, seen: np.ndarray, speed: np.ndarray, cells: "_Cells"
    ) -> dict[str, np.ndarray]:
        said = cells.wind(forecast.wind)
        error, said_speed = said - seen, np.abs(said)
        east, north = np.real(error), np.imag(error)
        squares, too_fast = (east**2 + north**2) / 2, said_speed - speed
        self._squares[number] += squares.sum(axis=0)
        found = {
            "rmse_ms": np.sqrt(cells.mean(squares)),
            "mae_ms": cells.mean(np.abs(east) + np.abs(north)) / 2,
            "area_rmse_ms": np.sqrt(cells.area_mean(squares)),
            "speed_rmse_ms": np.sqrt(cells.mean(too_fast**2)),
            "speed_mae_ms": cells.mean(np.abs(too_fast)),
            "speed_bias_ms": cells.mean(too_fast),
            "forecast_peak_ms": np.where(cells.count, said_speed.max(axis=(1, 2)), np.nan),
        }
        spread = None if forecast.spread is None else np.where(cells.counted, forecast.spread, 0)
        if spread is not None:
            found["spread_ms"] = np.sqrt(cells.mean(spread**2))
            stated = np.isfinite(found["spread_ms"])  # or else this issue came without one
            spread[~stated] = 0
            within = cells.mean(cells.counted & (2 * squares <= (_RADIUS_90 * spread) ** 2))
            found["coverage"] = np.where(stated, within, np.nan)
            self._sort(number, *(part[cells.counted & stated[:, None, None]] for part in (spread, squares)))
        for threshold in self._thresholds:
            warned, came = said_speed >= threshold, speed >= threshold
            hits = _total(warned & came)
            outcomes = {"hits": hits, "misses": _total(came) - hits, "false_alarms": _total(warned) - hits}
            if spread is not None:
                brier = cells.mean(np.square(chance_over(said_speed, spread, threshold) - came))
                outcomes["brier"] = np.where(np.isnan(found["spread_ms"]), np.nan, brier)
            found |= {threshold_column(name, threshold): column for name, column in outcomes.items()}
        return found

    def _sort(self, number: int, spread: np.ndarray, squares: np.ndarray) -> None:
        steps = _BINS_A_DECADE * np.log10(np.maximum(spread / _LEAST_SPREAD, 1))
        bins = np.minimum(steps.astype(int), _SPREAD_BINS - 1)
        self._bins[number] += [np.bincount(bins, part, _SPREAD_BINS) for part in (None, spread**2, squares)]

    def rmse(self) -> np.ndarray:
        """By forecaster and cell."""
        return np.sqrt(self._squares / np.where(self.count, self.count, np.nan))

    def spread_bins(self) -> pd.DataFrame:
        """For each forecaster and bin of spread: the count, and the sums of squared spreads and errors."""
        number, bins = np.nonzero(self._bins[:, 0])
        sums = dict(zip(("count", "spreads", "errors"), self._bins[number, :, bins].T, strict=True))
        return pd.DataFrame({"forecaster": np.array(self._labels, object)[number], "bin": bins, **sums})


class _Cells:
    """Those that count at each time. The others are made calm, so that they add nothing to any sum."""

    def __init__(self, counted: np.ndarray, row_area: np.ndarray) -> None:
        self.counted, self._row_area = counted, row_area
        self.count, self.area = _total(counted), counted.sum(axis=2) @ row_area

    def wind(self, components: np.ndarray) -> np.ndarray:
        return np.where(self.counted, as_complex(components), 0)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return values.sum(axis=(1, 2), dtype=float) / np.where(self.count, self.count, np.nan)

    def area_mean(self, values: np.ndarray) -> np.ndarray:
        return values.sum(axis=2, dtype=float) @ self._row_area / np.where(self.area, self.area, np.nan)


def _is_known(wind: np.ndarray) -> np.ndarray:
    return ~np.isnan(wind[..., 0] + wind[..., 1])


def _total(flags: np.ndarray) -> np.ndarray:
    return np.count_nonzero(flags, axis=(1, 2))
