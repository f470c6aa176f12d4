"""Turning polygons as people draw them into valid ones within ±180°."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.affinity import translate
from shapely.errors import ShapelyError
from shapely.geometry import shape

from ..errors import InputError
from .outline import Floats, Indices

PRECISION_DEG = 1e-6  # about 0.1 m; rounding to it closes slivers between neighbouring features
WIDEST_CROSSING_DEG = 90  # an edge from 135 to −135 still goes the short way round


def tidy(geometries: Iterable[shapely.Geometry | Mapping[str, Any]], source: str) -> shapely.MultiPolygon:
    """The union of all the polygons in shapely or GeoJSON geometries."""
    try:
        with np.errstate(invalid="ignore"):
            drawn = polygons_of([shape(dict(g)) if isinstance(g, Mapping) else g for g in geometries])
    except (ShapelyError, ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise InputError(
            f"{source}: a polygon is malformed ({error}). "
            "Each ring needs at least three [longitude, latitude] corners."
        ) from error
    points = shapely.get_coordinates(drawn)
    if len(stray := points[~(np.abs(points) <= (540, 90)).all(axis=1)]):
        raise InputError(
            f"{source}: [{stray[0, 0]:.10g}, {stray[0, 1]:.10g}] is not [longitude, latitude] in degrees. "
            "Put longitude first, and export projected data as WGS84 (EPSG:4326)."
        )
    west, _, east, _ = shapely.bounds(drawn).T
    plain = (west >= -180) & (east <= 180) & (east - west <= 180)
    pieces = [*_repair(drawn[plain]), *(_place(polygon, source) for polygon in drawn[~plain])]
    polygons = polygons_of(shapely.set_precision(shapely.union_all(pieces), PRECISION_DEG))
    if not len(polygons):
        raise InputError(f"{source}: there is no Polygon or MultiPolygon that encloses an area.")
    # Without its grid, so that later operations do not round.
    return shapely.set_precision(shapely.MultiPolygon(list(polygons)), 0)


def thickened_rings(geometry: shapely.MultiPolygon) -> tuple[Floats, Floats, Indices]:
    """Longitudes, latitudes and ring ends, with the area on the right and grown by about 0.2 m.

    Otherwise the two sides of a hair-thin spike could swap places in an outline, and turn open sea into land.
    """
    grown = shapely.buffer(geometry, 2 * PRECISION_DEG, join_style="mitre", mitre_limit=1.5)
    grown = shapely.intersection(grown, shapely.box(-180, -90, 180, 90), grid_size=PRECISION_DEG)
    rings = shapely.get_rings(shapely.orient_polygons(polygons_of(grown), exterior_cw=True))
    lon, lat = shapely.get_coordinates(rings).T
    return lon, lat, np.cumsum(shapely.get_num_coordinates(rings), dtype=np.intp)


def polygons_of(geometries: Any) -> NDArray[np.object_]:
    """The polygons in one or many geometries, however deeply they are collected."""
    parts = np.atleast_1d(np.asarray(geometries, dtype=object))
    while (collected := shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
        parts = np.concatenate([parts[~collected], shapely.get_parts(parts[collected])])
    return parts[(shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)]


def turns(west: float, east: float) -> list[int]:
    """The shifts by whole turns that make −180..180 overlap these longitudes."""
    return [360 * turn for turn in range(math.floor((west + 180) / 360), math.ceil((east + 180) / 360))]


def clip(
    polygons: NDArray[np.object_], south: float, north: float, west: float, east: float, tolerance: float
) -> NDArray[np.object_]:
    """The parts of polygons within a box, simplified to a tolerance."""
    if south >= north or west >= east:
        return polygons[:0]
    # The quick clip goes wrong where a vertex is on the box, so move the box off the grid that they are on.
    edges = np.array([west, south, east, north]) + np.array([-1, -1, 1, 1]) * PRECISION_DEG / math.pi / 1000
    polygons = polygons_of(shapely.clip_by_rect(polygons, *edges))
    return (
        polygons_of(shapely.simplify(polygons, tolerance, preserve_topology=False)) if tolerance else polygons
    )


def join_at_seam(sides: list[NDArray[np.object_]]) -> NDArray[np.object_]:
    """The polygons of neighbouring turns round the Earth, with those that were cut at 180° made whole."""
    polygons = np.concatenate([np.empty(0, object), *sides])
    if len(sides) < 2:
        return polygons
    cut = (shapely.bounds(polygons)[:, ::2] % 360 == 180).any(axis=1)
    return np.concatenate([polygons[~cut], polygons_of(shapely.union_all(polygons[cut]))])


def _repair(polygons: Any) -> Any:
    return shapely.make_valid(polygons, method="structure", keep_collapsed=False)


def _place(polygon: shapely.Polygon, source: str) -> shapely.Geometry:
    """A polygon that may cross 180°, cut there and moved to within ±180°."""
    filled = []
    for ring in shapely.get_rings(polygon):
        points = _unwrap(ring, source)
        whole = _repair(shapely.Polygon(points))
        pieces = [
            translate(whole & shapely.box(shift - 180, -90, shift + 180, 90), -shift)
            for shift in turns(points[:, 0].min(), points[:, 0].max())
        ]
        filled.append(shapely.union_all(_repair(polygons_of(pieces))))
    return shapely.difference(filled[0], shapely.union_all(filled[1:]))


def _unwrap(ring: shapely.LinearRing, source: str) -> NDArray[np.float64]:
    """A ring's corners with longitudes that run on past 180° instead of jumping."""
    points = shapely.get_coordinates(ring)
    lon = points[:, 0]
    steps = np.abs(np.diff(lon))
    jumps = steps[(steps > 180) & (steps < 360 - PRECISION_DEG)]
    running = lon + 360 * np.round((np.unwrap(lon, period=360) - lon) / 360)
    closes = running[0] == running[-1]
    if len(jumps) and (not closes or jumps.min() < 360 - WIDEST_CROSSING_DEG):
        edge = np.flatnonzero(steps == jumps.min())[0]
        raise InputError(
            f"{source}: the edge from longitude {lon[edge]:g} to {lon[edge + 1]:g} could go either way round "
            "the Earth. Add corners along it, or split the polygon at 180°; round a pole, include the pole."
        )
    # An edge from −180 to 180 is the side of a band, unless that makes the ring run back over itself.
    if len(jumps) or (closes and not ring.is_simple and 0 < np.ptp(running) < 180):
        points[:, 0] = running
    return points
