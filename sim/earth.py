"""The WGS84 ellipsoid, and conversions of positions at the edges of the simulator.

Inside, a position is its *normal*: the unit vector perpendicular to the ellipsoid there, in Earth-centred
axes. It has no seam at 180° and no singularity at the poles.
"""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from pyproj import Geod

EQUATORIAL_RADIUS = 6_378_137.0
FLATTENING = 1 / 298.257223563
ECCENTRICITY_SQUARED = FLATTENING * (2 - FLATTENING)
ECCENTRICITY = ECCENTRICITY_SQUARED**0.5
MEAN_RADIUS = 6_371_008.8
GRAVITY = 9.80665
NAUTICAL_MILE = 1852.0
KNOT = NAUTICAL_MILE / 3600


def to_normal(lat: ArrayLike, lon: ArrayLike) -> NDArray[np.float64]:
    """Normals, with a last axis of 3, of positions in degrees."""
    phi, lam = np.broadcast_arrays(np.radians(lat, dtype=float), np.radians(lon, dtype=float))
    return np.stack([np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)], axis=-1)


def to_lat_lon(normal: NDArray[np.floating]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Latitude and longitude (−180 to 180) in degrees."""
    x, y, z = np.moveaxis(normal, -1, 0)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def isometric_latitude(lat: ArrayLike) -> NDArray[np.float64]:
    """Height on the Mercator chart, on which a rhumb line is straight, of a latitude in degrees."""
    phi = np.radians(lat)
    return np.arcsinh(np.tan(phi)) - ECCENTRICITY * np.arctanh(ECCENTRICITY * np.sin(phi))


@cache
def wgs84() -> "Geod":
    """Exact geodesics. pyproj is imported only when they are needed."""
    from pyproj import Geod

    return Geod(ellps="WGS84")
