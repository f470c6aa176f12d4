"""The waters that walls, such as no-go zones, cut off from the rest of the sea."""

import logging
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from .area import Area
from .outline import Floats
from .shapes import clip, polygons_of

MARGIN_DEG = 0.25  # of the first window round a group of walls
WIDEST_WINDOW_DEG = 120  # beyond this the whole Earth costs little more
GLOBE = (-90, 90, -180, 180)

Polygons = NDArray[np.object_]
Shapes = Sequence[shapely.Geometry] | Polygons

log = logging.getLogger("offing")


class Basins:
    """Enclosed waters, which may nest. Two places are connected if they lie in the same ones."""

    def __init__(self, coast: Area, walls: Sequence[Area]) -> None:
        """`coast` must leave the sea connected by itself."""
        parts = polygons_of(shapely.union_all([part for wall in walls for part in wall.polygons(*GLOBE)]))
        if coast is Area.empty():
            basins = _split_globe([], parts)
        else:
            # Overlaying whole continents takes seconds, so add the walls a neighbourhood at a time.
            basins, built = [], np.empty(0, object)
            boxes = shapely.box(*(shapely.bounds(parts) + MARGIN_DEG * np.array([-1, -1, 1, 1])).T)
            for neighbourhood in polygons_of(shapely.union_all(boxes)):
                group = parts[shapely.intersects(neighbourhood, parts)]
                basins += _cut_off(coast, built, group)
                built = np.concatenate([built, group])
        self._basins = np.array(basins, object)
        self._index = shapely.STRtree(self._basins)
        shapely.prepare(self._basins)

    def label(self, lat: Floats, lon: Floats) -> list[frozenset[int]]:
        """The basins that each position lies in. Those across 180° run on past it, to either side."""
        points = np.asarray(shapely.points(np.append(lon % 360, lon % 360 - 360), np.tile(lat, 2)))
        point, basin = self._index.query(points)
        hit = shapely.intersects(self._basins[basin], points[point])
        waypoint, basin = point[hit] % len(lat), basin[hit]
        return [frozenset(basin[waypoint == i].tolist()) for i in range(len(lat))]


def _cut_off(coast: Area, built: Polygons, new: Polygons) -> list[shapely.Geometry]:
    """The waters that new walls enclose, together with the coast and the walls already built.

    If in some window each body of water keeps at most one piece that reaches the frame, then every passage
    through the window survives, and the other pieces are all that is enclosed. The window grows until then.
    """
    west, south, east, north = shapely.total_bounds(new)
    earlier = Area(_together(built))
    margin = MARGIN_DEG
    while east - west + 2 * margin < WIDEST_WINDOW_DEG:
        box = max(south - margin, -90), min(north + margin, 90), west - margin, east + margin
        window = shapely.box(box[2], box[0], box[3], box[1])
        old = earlier.polygons(*box)
        waters = window - _together(_touching(coast.polygons(*box), [*old, *new])) - _together(old)
        enclosed = []
        for water in _touching(polygons_of(waters), new):
            pieces = polygons_of(water - _together(new))
            is_open = shapely.intersects(window.exterior, pieces)
            if is_open.sum() > 1:
                break
            enclosed.extend(pieces[~is_open])
        else:
            return enclosed
        margin *= 3
    log.info("Looking for a way round the no-go zones on the whole Earth, which takes some seconds.")
    walls = [*built, *new]
    land = coast.polygons(*GLOBE)
    # Land that is cut at 180° joins up there, so it counts even where no wall touches it.
    seam = shapely.MultiLineString([[(x, -90), (x, 90)] for x in (-180, 180)])
    return _split_globe(_touching(land, [*walls, seam]), walls)


def _touching(polygons: Shapes, walls: Shapes) -> Polygons:
    """Only land that touches a wall matters: a ship can follow the shore round any other."""
    tree = shapely.STRtree(polygons)
    return tree.geometries[np.unique(tree.query(walls, predicate="intersects")[1])]


def _split_globe(land: Shapes, walls: Shapes) -> list[shapely.Geometry]:
    """The separate waters that land and walls leave on the whole Earth."""
    pieces = polygons_of(shapely.box(-180, -90, 180, 90) - _together(land) - _together(walls))
    west, _, east, _ = shapely.bounds(pieces).T

    def shore(i: int, lon: int) -> shapely.Geometry:
        strip = _together(clip(pieces[[i]], -90, 90, lon - 1, lon + 1, 0))
        along = strip & shapely.LineString([(lon, -90), (lon, 90)])
        return shapely.transform(along, lambda xy: xy * (0, 1))

    water = np.arange(len(pieces))
    western = {i: shore(i, -180) for i in np.flatnonzero(west == -180).tolist()}
    for i in np.flatnonzero(east == 180).tolist():
        eastern = shore(i, 180)
        for j, other in western.items():
            if shapely.intersection(eastern, other).length > 0:
                water[water == water[j]] = water[i]
    return [shapely.MultiPolygon(list(pieces[water == label])) for label in np.unique(water)]


def _together(apart: Shapes) -> shapely.MultiPolygon:
    """The union of polygons that are known not to overlap."""
    return shapely.MultiPolygon(list(polygons_of(apart)))
