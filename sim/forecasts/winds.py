"""A forecast of the wind on a map's cells, with its spread.

Each component's error is normal, with the spread as its standard deviation, so speed has Rice's distribution.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..earth import to_normal
from ..geodesy import Places, places_from
from ..jit import Table, kernel, routine
from ..lanes import WIDTH, Lanes, lane, rint, where
from ..maps import NORMAL_RATIO, Axis, Maps, WindForecast, chance_of_less_wind, goes_round
from ..records import bearing_of, fill
from ..weather.replay import interpolate, look_up
from ..weather.tables import GRID, Replay
from .forecast import Forecast
from .quantiles import chance_below

LEVELS = (0.1, 0.5, 0.9)


def lay_out(leads: Axis, lat: Axis, lon: Axis) -> Replay:
    """Two grids with no values yet: east and north; then the spread, and 1 in each cell that was filled."""
    axes = leads, lat, np.append(lon, lon[0] + 360) if goes_round(lon) else lon
    grids, sizes = np.zeros(2, GRID), list(map(len, axes))
    per_step = [0.0, *(1 / (axis[1] - axis[0]) for axis in (lat, lon))]
    fill(grids, first=np.cumsum([0, *sizes[:2]]), size=sizes, per_step=per_step, components=2)
    grids["first_value"][1] = 2 * np.prod(sizes)
    return Replay(grids, np.concatenate(axes), np.empty(0, np.float32))


def values_of(maps: Maps, answer: WindForecast, with_map: bool) -> np.ndarray:
    """For `lay_out`. The latest map may be lead 0. An empty cell takes the nearest lead, or place."""
    wind = np.concatenate([maps.wind[-1:], answer.wind]) if with_map else answer.wind
    values = np.zeros((2, *wind.shape), np.float32)
    values[0] = wind
    if answer.spread is not None:
        values[1, int(with_map) :, ..., 0] = answer.spread
    if (lacking := np.isnan(wind).any(axis=-1)).any():
        from scipy.ndimage import distance_transform_edt

        # Any lead of the cell itself is nearer than the next cell.
        sampling = 0.5 / len(wind), 1.0, 1.0
        nearest = distance_transform_edt(lacking, sampling, return_distances=False, return_indices=True)
        values = values[:, *np.asarray(nearest)]
        values[1, ..., 1] = lacking
    return (np.concatenate([values, values[..., :1, :]], axis=-2) if maps.wraps else values).reshape(-1)


@routine
def wind_at(layout: Replay, values: Table, at: Places) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """East, north, the spread, and 1 off the forecast or mostly in filled cells. The times are leads."""
    winds, spreads = layout.grids[0], layout.grids[1]
    found = look_up(layout, winds, at.time, at, False)
    east, north = interpolate(values, winds, found)
    spread, filled = interpolate(values[spreads.first_value :], spreads, found)
    return east, north, spread, where(found.outside != 0, 1.0, rint(filled))


@kernel
def _sample_winds(winds: Replay, points: Table, out: Table) -> None:
    for first in range(0, points.shape[1], WIDTH):
        for row, value in enumerate(wind_at(winds, winds.values, places_from(points, first))):
            for column in range(min(WIDTH, points.shape[1] - first)):
                out[row, first + column] = lane(value, column)


@dataclass(frozen=True)
class MapForecast(Forecast):
    """It is `issued` at the time of its latest map. It has quantiles only if it has a spread."""

    winds: Replay

    def vectors(self, time: ArrayLike, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean wind as east + i north, its spread, and where those are extended."""
        lead = np.asarray(time, float) - self.issued
        points = np.stack(np.broadcast_arrays(lead, *np.moveaxis(normal, -1, 0)))
        out = np.empty(points.shape, np.float32)
        _sample_winds(self.winds, points.reshape(4, -1), out.reshape(4, -1))
        return out[0] + 1j * out[1], out[2], out[3] != 0

    def first_speeds(self) -> tuple[np.ndarray, np.ndarray]:
        """The latitudes of the rows, and each cell's speed at lead 0."""
        grid = self.winds.grids[0]
        lat = self.winds.axes[grid["first"][1] :][: grid["size"][1]]
        return lat, np.linalg.norm(self.winds.samples(0)[0], axis=-1)

    def at_normals(
        self, time: np.ndarray, normal: np.ndarray, variables: Sequence[str]
    ) -> tuple[dict[str, np.ndarray], np.ndarray]:
        wind, spread, extended = self.vectors(time, normal)
        speeds = _speed_quantiles(abs(wind), spread) if len(self.quantiles) else abs(wind)[..., None]
        values = {"wind_speed": speeds, "wind_from": bearing_of(-wind)[..., None]}
        return {name: values[name].astype(np.float32) for name in variables}, extended

    def chance_below(
        self, variable: str, threshold: ArrayLike, time: ArrayLike, lat: ArrayLike, lon: ArrayLike
    ) -> np.ndarray:
        if variable != "wind_speed":
            return chance_below(self.sample(variable, time, lat, lon).members, (), threshold)
        wind, spread, _ = self.vectors(time, to_normal(lat, lon))
        return chance_of_less_wind(abs(wind), spread, threshold)

    def _members(self, variable: str, time: np.ndarray, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, extended = self.at_normals(time, normal, [variable])
        return values[variable], extended


def _speed_quantiles(mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    ratios, offsets = _rice_table()
    ratio, middle = mean / np.maximum(spread, 1e-9), np.hypot(mean, spread)
    return np.stack([middle + spread * np.interp(ratio, ratios, own) for own in offsets], axis=-1)


@cache
def _rice_table() -> tuple[np.ndarray, np.ndarray]:
    """Ratios of mean wind to spread; and by level, the spreads from their hypotenuse to a quantile."""
    from scipy.special import chndtrix

    ratios = NORMAL_RATIO * np.linspace(0, 1, 100) ** 3
    return ratios, np.sqrt(chndtrix(np.array(LEVELS)[:, None], 2, ratios**2)) - np.hypot(ratios, 1)
