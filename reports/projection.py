"""An azimuthal equidistant view of the Earth, which has no seam at 180° and no trouble at a pole."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..sim.earth import MEAN_RADIUS, to_lat_lon, to_normal

if TYPE_CHECKING:
    from ..sim.land import Area


Points = NDArray[np.complex128]

_HOLE = 2.0  # degrees


def local_axes(normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The unit vectors east and north."""
    lat, lon = to_lat_lon(normal)
    return to_normal(np.zeros_like(lat), lon + 90), to_normal(lat + 90, lon)


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


class View:
    """Positions on it are complex: metres east, plus metres north times i, of its centre."""

    def __init__(self, centre: np.ndarray) -> None:
        self.centre = centre
        self.lat, self.lon = map(float, to_lat_lon(centre))
        self._east, self._north = local_axes(centre)

    @staticmethod
    def around(normals: np.ndarray) -> View:
        """Centred on the box that holds some positions."""
        view = View(normals[np.argmax(normals @ normals.sum(axis=0))])
        for _ in range(2):
            xy = view.project(normals)
            middle = complex(xy.real.min() + xy.real.max(), xy.imag.min() + xy.imag.max()) / 2
            view = View(view.normals(np.array(middle)))
        return view

    def project(self, normals: np.ndarray) -> Points:
        across = normals @ self._east + 1j * (normals @ self._north)
        sine = np.maximum(abs(across), 1e-30)
        return across * (MEAN_RADIUS * np.arctan2(sine, normals @ self.centre) / sine)

    def normals(self, xy: np.ndarray) -> np.ndarray:
        angle = abs(xy) / MEAN_RADIUS
        across = (xy * np.sinc(angle / np.pi) / MEAN_RADIUS)[..., None]
        return np.cos(angle)[..., None] * self.centre + across.real * self._east + across.imag * self._north

    def box(self, radius: float) -> tuple[float, float, float, float]:
        """South, north, west and east of a circle about the centre. Longitudes may pass ±180°."""
        reach = math.degrees(radius / MEAN_RADIUS)
        if abs(self.lat) + reach < 90:
            half = math.degrees(math.asin(math.sin(radius / MEAN_RADIUS) / math.cos(math.radians(self.lat))))
        else:
            half = 180
        return max(self.lat - reach, -90), min(self.lat + reach, 90), self.lon - half, self.lon + half

    def rings(self, area: Area, radius: float, tolerance: float) -> list[np.ndarray]:
        """The outlines of an area near the centre, as rows of lon and lat. Holes run the other way round."""
        if area.distance(self.lat, self.lon, limit=1.01 * radius) > radius:
            return []  # which spares the open sea the cost of clipping continents
        import shapely

        from ..sim.land.shapes import polygons_of

        south, north, west, east = self.box(radius)
        polygons = np.array(
            area.polygons(south, north, west, east, math.degrees(tolerance / MEAN_RADIUS)), object
        )
        if east - west > 359 and south - _HOLE < -self.lat < north + _HOLE:
            # The antipode is the whole rim of the view. An outline through it would turn inside out.
            hole = shapely.MultiPoint([(west, -self.lat), (east, -self.lat)]).buffer(_HOLE)
            polygons = polygons_of(shapely.difference(shapely.make_valid(polygons), hole))
        # Edges are straight in degrees, so long ones curve in the view.
        polygons = shapely.segmentize(polygons, min(math.degrees(radius / MEAN_RADIUS), 0.5))
        return [
            shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.orient_polygons(polygons))
        ]
