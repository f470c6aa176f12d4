"""Finding water next to a position that is inside an area. It serves error messages, so it avoids Numba."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..earth import ECCENTRICITY_SQUARED, to_lat_lon, wgs84
from .outline import GRID, Floats, Outline, earth_centred, expand

CLEARANCE = 50.0  # metres; a position printed to three or four decimals of a degree is good to about this
REACHES = 60 * 2.0 ** np.arange(-4, 8)  # metres from the coast at which to look
BEARINGS = np.arange(0, 360, 15)


def nearest_water(
    outline: Outline, contains: Callable[[Floats, Floats], NDArray[np.bool]], lat: float, lon: float
) -> tuple[float, float, float]:
    """The distance to a clear spot off the nearest edge, and its latitude and longitude."""
    geod = wgs84()
    shore = _nearest_on_edge(outline, earth_centred(lat, lon))
    shore_lat, shore_lon = to_lat_lon(shore / (1, 1, 1 - ECCENTRICITY_SQUARED))
    reach, bearing = (grid.ravel() for grid in np.meshgrid(REACHES, BEARINGS))
    lons, lats, _ = geod.fwd(np.full(len(reach), shore_lon), np.full(len(reach), shore_lat), bearing, reach)
    wet = ~contains(lats, lons)
    lats, lons = lats[wet], lons[wet]
    distances = geod.inv(np.full(len(lats), lon), np.full(len(lats), lat), lons, lats)[2]

    # The nearest spot with room round it or, in a pond, the one with the most.
    best, most_room = 0, 0.0
    for spot in np.argsort(distances):
        point = earth_centred(lats[spot], lons[spot])
        room = float(np.linalg.norm(_nearest_on_edge(outline, point) - point))
        if room > most_room:
            best, most_room = spot, room
        if room >= CLEARANCE:
            break
    return float(distances[best]), float(lats[best]), float(lons[best])


def _nearest_on_edge(outline: Outline, point: Floats) -> Floats:
    """Search the tree a level at a time, keeping the spheres that could hold the nearest edge."""
    nodes = np.array([1])
    while nodes[0] < len(outline.spheres) // 2:
        nodes = np.concatenate([2 * nodes, 2 * nodes + 1])
        spheres = outline.spheres[nodes]
        distance = np.linalg.norm(np.column_stack([spheres[axis] for axis in "xyz"]) - point, axis=1)
        nodes = nodes[distance - spheres["radius"] <= (distance + spheres["radius"]).min()]
    leaves = outline.spheres[nodes]
    leaf, step = expand(leaves["last"] - leaves["first"])
    edges = leaves["first"][leaf] + step
    start = outline.vertices[edges] * GRID
    along = outline.vertices[edges + 1] * GRID - start
    share = np.clip(np.vecdot(point - start, along) / np.vecdot(along, along), 0, 1)
    feet = start + share[:, None] * along
    return feet[np.linalg.norm(feet - point, axis=1).argmin()]
