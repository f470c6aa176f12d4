"""The chart of one route: a plane to plan on, with the land, the zones and the edge of the data."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...sim.earth import to_lat_lon, to_normal
from ...sim.land import Area, stack_outlines

# No radius of the Earth is greater, so no distance on the plane is shorter than it really is.
_RADIUS = 6.4e6

_numbers = count(1)


class Chart:
    """A gnomonic projection about the route, whose x axis points from its start to its farthest waypoint."""

    def __init__(self, route: bytes, land: Area, zones: Sequence[Area], walls: Sequence[Area]) -> None:
        self._key = route, land, zones, walls
        self._identities: dict[tuple[float, ...], int] = {}
        normals = np.frombuffer(route).reshape(-1, 3)
        farthest = normals[np.argmin(normals @ normals[0])]
        self.origin = _unit(normals[0] + farthest)
        along = _unit(farthest - normals[0])
        self.axes = np.array([along, np.cross(self.origin, along)]) / _RADIUS
        self._to_normal = self.axes[0] - 1j * self.axes[1]
        self._from_normal = self._to_normal.conjugate() * _RADIUS**2
        self.waypoints = self.place_of(normals)
        self.land, self.zones, self.walls = land.outline, stack_outlines(zones), walls

    def __reduce__(self) -> tuple[Any, ...]:
        return _chart, self._key

    def identity(self, *about: float) -> int:
        """A number for these values on this chart, which nothing else in the process has."""
        return self._identities.setdefault(about, next(_numbers))

    def place_of(self, normal: np.ndarray) -> Any:
        return normal @ self._from_normal / (normal @ self.origin)

    def east_at(self, place: Any) -> Any:
        """The unit vector on the plane that points east."""
        x, y = (self.origin[n] + (place * self._to_normal[n]).real for n in (0, 1))
        east = x * (self._from_normal[1] - place * self.origin[1]) - y * (
            self._from_normal[0] - place * self.origin[0]
        )
        return east / abs(east)

    def lat_lon(self, place: Any) -> tuple[np.ndarray, np.ndarray]:
        return to_lat_lon(self.origin + np.multiply.outer(place, self._to_normal).real)

    def room(self, place: np.ndarray) -> np.ndarray:
        """The distance to the nearest wall, which is negative inside one."""
        lat, lon = self.lat_lon(place)
        return np.min([wall.distance(lat, lon) for wall in self.walls], axis=0)


@lru_cache(maxsize=32)
def _chart(*key: Any) -> Chart:
    return Chart(*key)


def chart_for(
    lat: ArrayLike, lon: ArrayLike, land: Area, zones: Sequence[Area], walls: Sequence[Area]
) -> Chart:
    """Voyages on the same route share a chart, and with it their fairways."""
    return _chart(to_normal(lat, lon).tobytes(), land, tuple(zones), tuple(walls))


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)
