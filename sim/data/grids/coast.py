"""Filling land cells of sea quantities from the nearest sea cell, so that coasts can be interpolated."""

import numpy as np
from numpy.typing import NDArray

from ...earth import MEAN_RADIUS
from .axes import Axes, Floats, Indices, bracket
from .layer import Values

REACH_CELLS = 3
REACH_ANGLE = 50_000 / MEAN_RADIUS  # radians of arc


class Coast:
    """A window, and a margin with every cell in reach of it, so that all windows are filled alike."""

    def __init__(self, axes: Axes, rows: Indices, columns: Indices) -> None:
        reach = np.degrees(REACH_ANGLE)
        south, north = axes.lat[rows[[0, -1]]]
        west, east = axes.lon_of(columns[[0, -1]])
        sine = np.sin(REACH_ANGLE) / np.cos(np.radians(max(abs(south), abs(north))))
        reach_east = np.degrees(np.arcsin(sine)) if sine < 1 else 180

        self.rows = _widened(rows, bracket(axes.lat, south - reach, north + reach), len(axes.lat))
        self.columns = _widened(
            columns,
            axes.columns_between(west - reach_east, east + reach_east),
            None if axes.is_global else len(axes.lon),
        )
        self._inner = np.ix_(rows - self.rows[0], columns - self.columns[0])
        self._lat = np.radians(axes.lat[self.rows])
        # Whole microdegrees make ties fall the same way in every turn of the circle.
        turns, within = np.divmod(self.columns, len(axes.lon))
        self._lon = np.rint(axes.lon[within] * 1e6) + 360e6 * turns
        self._land: NDArray[np.bool_] | None = None
        self._donors = np.empty(0, np.intp)

    def filled(self, values: Values) -> Values:
        """The window itself, from one time's [row, column, component] with the margin."""
        land = np.isnan(values[..., 0] + values[..., -1])
        if self._land is None or not np.array_equal(land, self._land):  # ice and tides can move the coast
            self._land, self._donors = land, self._nearest_sea(land)
        return values.reshape(land.size, -1).take(self._donors, axis=0)

    def _nearest_sea(self, land: NDArray[np.bool_]) -> Indices:
        """For each cell of the window, the flat index of the cell that gives its value."""
        height, width = land.shape
        donors = np.arange(land.size).reshape(land.shape)[self._inner]
        is_land = land[self._inner]
        row, column = np.divmod(donors[is_land], width)

        # A row's nearest sea cell is the first to the west or to the east, so only rows need searching.
        to_west = np.maximum.accumulate(np.where(land, -1, np.arange(width)), axis=1)
        to_east = np.minimum.accumulate(np.where(land, width, np.arange(width))[:, ::-1], axis=1)[:, ::-1]
        rows_in_reach = np.searchsorted(self._lat, self._lat + REACH_ANGLE) - np.arange(height)
        reach = max(REACH_CELLS, int(rows_in_reach.max()))
        cos_lat = np.cos(self._lat)

        best, nearest = np.full(len(row), np.inf), donors[is_land]
        for step in sorted(range(-reach, reach + 1), key=abs):
            other = (row + step).clip(0, height - 1)
            northward = _haversine(self._lat.take(np.arange(height) + step, mode="clip") - self._lat)[row]
            open_ = np.flatnonzero(northward < best)
            for side in (to_west, to_east):
                other_row, own_column = other[open_], column[open_]
                other_column = side[other_row, own_column]
                eastward = np.radians(
                    (self._lon.take(other_column, mode="clip") - self._lon[own_column]) / 1e6
                )
                distance = northward[open_] + cos_lat[row[open_]] * cos_lat[other_row] * _haversine(eastward)
                cells = np.maximum(abs(other_column - own_column), abs(step))
                is_better = (
                    (other_column >= 0)
                    & (other_column < width)
                    & (distance < best[open_])
                    & ((cells <= REACH_CELLS) | (distance <= _haversine(REACH_ANGLE)))
                )
                best[open_[is_better]] = distance[is_better]
                nearest[open_[is_better]] = (other_row * width + other_column)[is_better]
        donors[is_land] = nearest
        return donors


def _haversine(angle: Floats | float) -> Floats:
    return np.sin(np.abs(angle) / 2) ** 2


def _widened(inner: Indices, in_reach: Indices, count: int | None) -> Indices:
    span = np.arange(min(inner[0] - REACH_CELLS, in_reach[0]), max(inner[-1] + REACH_CELLS, in_reach[-1]) + 1)
    return span if count is None else span[(span >= 0) & (span < count)]
