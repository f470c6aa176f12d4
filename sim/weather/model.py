"""One world's weather, for Python callers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..earth import to_lat_lon, to_normal
from ..errors import InputError, suggest
from ..variables import INDEX, VARIABLES
from .local.field import link_local
from .ocean.census import SIGHTING, list_lows
from .ocean.field import link_ocean
from .sampling import SOURCE_BITS, extras_for, new_block, tabulate_points
from .tables import Replay

_CHUNK = 1 << 16


@dataclass(frozen=True)
class Weather:
    sky: np.ndarray  # one row
    systems: np.ndarray
    replay: Replay

    @property
    def start(self) -> float:
        """The Unix time from which times are counted."""
        return float(self.sky["start"][0])

    @property
    def has_ocean(self) -> bool:
        """Whether it has an ocean's climate, or any scripted or recorded low."""
        return bool(self.sky["has_ocean"][0])

    @property
    def has_climate(self) -> bool:
        """Whether its background is that of a `weather.climate`."""
        return bool(self.sky["has_climate"][0])

    def at(
        self, time: ArrayLike, lat: ArrayLike, lon: ArrayLike, variables: Iterable[str] = VARIABLES
    ) -> dict[str, NDArray[np.float32]]:
        """Variables in SI at seconds from the start and positions in degrees, which broadcast together.

        A replayed variable is NaN where the data has nothing.
        """
        return self.at_normals(time, to_normal(lat, lon), variables)[0]

    def at_normals(
        self,
        time: ArrayLike,
        normal: NDArray[np.float64],
        variables: Iterable[str],
        *,
        reported: bool = False,
    ) -> tuple[dict[str, NDArray[np.float32]], NDArray[np.bool_]]:
        """The same at normals, and where replayed data was missing. `reported` takes its latest sample."""
        names = list(variables)
        for name in names:
            if name not in INDEX:
                raise InputError(f"Unknown variable {name!r}. {suggest(name, INDEX)}")
        coordinates = np.broadcast_arrays(np.asarray(time, float), *np.moveaxis(normal, -1, 0))
        shape, points = coordinates[0].shape, np.stack(coordinates).reshape(4, -1)
        if not np.isfinite(points).all():
            raise InputError("Times and positions must be finite.")
        if self.has_ocean:
            link_ocean()
        if self.has_climate:
            link_local()
        rows, extras = [*(INDEX[name] for name in names), -1], extras_for(names)
        values = np.empty((len(rows), points.shape[1]), np.float32)
        for first in range(0, points.shape[1], _CHUNK):
            chunk = np.ascontiguousarray(points[:, first : first + _CHUNK])
            table = np.empty((len(VARIABLES) + 1, chunk.shape[1]), np.float32)
            tabulate_points(self.sky, self.systems, self.replay, chunk, reported, extras, new_block(), table)
            values[:, first : first + _CHUNK] = table[rows]
        *wanted, missing = values.reshape(len(rows), *shape)
        unasked = int(self.sky["optional"][0]) & ~sum({SOURCE_BITS[row] for row in rows[:-1]})
        return dict(zip(names, wanted, strict=True)), missing.astype(np.int32) & ~unasked != 0

    def lows(self, times: ArrayLike) -> dict[str, np.ndarray]:
        """Columns with a row for each depression and cyclone that is alive at each time, anywhere.

        `id` is the same along a track. A depression that was born at random adds its `peak_wind` and its
        `pressure_fall` to the weather beneath it.
        """
        times, rows = np.array(times, float).ravel(), np.zeros(0, SIGHTING)
        if not np.isfinite(times).all():
            raise InputError("Times must be finite.")
        if self.has_ocean:
            rows = np.zeros(list_lows(self.sky, self.systems, times, rows), SIGHTING)
            list_lows(self.sky, self.systems, times, rows)
        lat, lon = to_lat_lon(rows["normal"])
        others = {name: rows[name] for name in (SIGHTING.names or ())[3:]}
        return {"id": rows["key"], "time": rows["time"], "lat": lat, "lon": lon, **others}
