"""A part of the Earth's surface: the land, or a zone."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..cache import cache_folder
from ..earth import to_normal
from ..errors import InputError
from . import coast
from .outline import Floats, Outline, stack, trace
from .shore import nearest_water

if TYPE_CHECKING:
    import shapely


class Area:
    """Polygons whose edges are straight in longitude and latitude. Positions are in degrees."""

    def __init__(self, geometry: shapely.MultiPolygon) -> None:
        self._geometry = geometry

    @staticmethod
    @cache
    def world() -> Area:
        """All the land in GSHHG at full resolution. Its first use on a machine takes some seconds."""
        return _World()

    @staticmethod
    @cache
    def empty() -> Area:
        """An area that covers nothing."""
        return _Nowhere()

    @staticmethod
    def from_geojson(path: str | Path) -> Area:
        """The union of the polygons in a GeoJSON file."""
        from ..data.geojson import read_geojson
        from .shapes import tidy

        return Area(tidy([geometry for geometry, _ in read_geojson(Path(path))], str(path)))

    @staticmethod
    def from_geometry(geometry: shapely.Geometry | Mapping[str, Any], source: str = "The geometry") -> Area:
        """The union of the polygons in a shapely or GeoJSON geometry. Errors call it `source`."""
        from .shapes import tidy

        return Area(tidy([geometry], source))

    @cached_property
    def outline(self) -> Outline:
        """The edges, as layer 0, for `distance.signed_distance`."""
        from .shapes import thickened_rings

        return trace(*thickened_rings(self._geometry))

    def contains(self, lat: ArrayLike, lon: ArrayLike) -> NDArray[np.bool]:
        """Which positions are inside."""
        lat, lon = np.broadcast_arrays(np.asarray(lat, float), np.asarray(lon, float))
        known = np.isfinite(lat + lon)
        inside = np.zeros(lat.shape, bool)
        inside[known] = self._contains(lat[known], lon[known] - 360 * np.round(lon[known] / 360))
        return inside

    def distance(self, lat: ArrayLike, lon: ArrayLike, limit: float = math.inf) -> Floats:
        """Metres to the nearest edge, negative inside, and no further from zero than `limit`."""
        from .distance import signed_distances

        lat, lon = np.broadcast_arrays(np.asarray(lat, float), np.asarray(lon, float))
        out = np.empty(lat.shape)
        signed_distances(self.outline, 0, to_normal(lat, lon).reshape(-1, 3), float(limit), out.reshape(-1))
        far = out == limit  # where the kernel saw no edge to take a sign from
        out[far] = np.where(self.contains(lat[far], lon[far]), -limit, limit)
        out[np.isnan(lat + lon)] = np.nan
        return out

    def polygons(
        self, south: float, north: float, west: float, east: float, tolerance_deg: float = 0
    ) -> list[shapely.Polygon]:
        """The part within a box, for a map. Longitudes run from `west` to `east`, past ±180° if they do.

        Shapes are simplified to the tolerance, and those smaller than it are left out.
        """
        import shapely

        from .shapes import clip, join_at_seam, turns

        pieces = []
        for shift in turns(west, east):
            box = max(south, -90), min(north, 90), max(west - shift, -180), min(east - shift, 180)
            polygons = clip(self._near(*box, tolerance_deg), *box, tolerance_deg)
            pieces.append(
                shapely.transform(polygons, lambda xy, by=(shift, 0): xy + by) if shift else polygons
            )
        return list(join_at_seam(pieces))

    def nearest_outside(self, lat: float, lon: float) -> tuple[float, float, float]:
        """Open water a little off the nearest edge: metres to it, lat and lon. From outside, 0 and itself."""
        if not self.contains(lat, lon):
            return 0.0, lat, lon
        if not len(self.outline.spheres):
            raise InputError("The area covers the whole Earth, which leaves no water to sail on.")
        return nearest_water(self.outline, self.contains, lat, lon)

    def _contains(self, lat: Floats, lon: Floats) -> NDArray[np.bool]:
        import shapely

        shapely.prepare(self._geometry)
        return shapely.intersects_xy(self._geometry, lon, lat)

    def _near(self, south: float, north: float, west: float, east: float, smallest: float) -> Any:
        """Polygons that equal the area within a box, but may reach beyond it."""
        return np.array(list(self._geometry.geoms), object)


class _Nowhere(Area):
    def __init__(self) -> None:
        self.outline = trace(np.empty(0), np.empty(0), np.empty(0, np.intp))

    def _contains(self, lat: Floats, lon: Floats) -> NDArray[np.bool]:
        return np.zeros(len(lat), bool)

    def _near(self, south: float, north: float, west: float, east: float, smallest: float) -> Any:
        return np.empty(0, object)

    def __reduce__(self) -> tuple[Any, ...]:
        return Area.empty, ()


class _World(Area):
    def __init__(self) -> None:
        """Nothing is loaded until it is needed."""

    @cached_property
    def _coast(self) -> tuple[coast.Rings, Outline]:
        return coast.load(cache_folder())

    @cached_property
    def outline(self) -> Outline:
        return self._coast[1]

    def _contains(self, lat: Floats, lon: Floats) -> NDArray[np.bool]:
        return self._coast[0].contains(lat, lon)

    def _near(self, south: float, north: float, west: float, east: float, smallest: float) -> Any:
        return self._coast[0].near(south, north, west, east, smallest)

    def __reduce__(self) -> tuple[Any, ...]:
        return Area.world, ()


def stack_outlines(areas: Iterable[Area]) -> Outline:
    """One outline with a layer for each area, in order."""
    return stack([area.outline for area in areas])
