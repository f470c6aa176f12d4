"""A route, whatever file it came from."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...earth import ECCENTRICITY_SQUARED, EQUATORIAL_RADIUS, KNOT, isometric_latitude, wgs84
from ...errors import InputError
from ..tables.positions import LIMITS, parse_angle, wrap_longitude

if TYPE_CHECKING:
    import pandas as pd

MAX_WAYPOINTS = 100_000


@dataclass(frozen=True, eq=False)
class Route:
    """Waypoints in degrees. `rhumb` and `speed` describe the leg that ends at each; the first is unused."""

    name: str
    format: str
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    names: tuple[str, ...]
    rhumb: NDArray[np.bool_]
    speed: NDArray[np.float64]  # m/s; NaN where the file gives none
    time: NDArray[np.datetime64] | None = None  # UTC, for a recorded track

    @property
    def leg_lengths_m(self) -> NDArray[np.float64]:
        """The length on WGS84 of the leg that ends at each waypoint; 0 for the first."""
        geodesic = _geodesic_lengths(self.lat, self.lon)
        return np.append(0.0, np.where(self.rhumb[1:], _rhumb_lengths(self.lat, self.lon), geodesic))

    @property
    def length_m(self) -> float:
        return float(self.leg_lengths_m.sum())

    def table(self) -> "pd.DataFrame":
        """One row a waypoint, with the leg that ends there. `distance_m` counts from the start."""
        import pandas as pd

        frame = pd.DataFrame(
            {
                "waypoint": np.arange(1, len(self.lat) + 1),
                "name": self.names,
                "lat": self.lat,
                "lon": self.lon,
                "leg": ["", *np.where(self.rhumb[1:], "rhumb line", "great circle").tolist()],
                "speed_ms": self.speed,
                "distance_m": self.leg_lengths_m.cumsum(),
            }
        )
        if self.time is not None:
            frame.insert(1, "time", pd.DatetimeIndex(self.time, tz="UTC"))
        return frame


def make_route(
    source: str,
    format: str,
    name: str | None,
    points: Sequence[Sequence[Any]] | NDArray[np.float64],
    *,
    names: Sequence[str | None] | None = None,
    rhumb: ArrayLike = False,
    speed: ArrayLike = np.nan,
    time: NDArray[np.datetime64] | None = None,
) -> Route:
    """A checked route from what a file holds. `points` are (longitude, latitude), as numbers or text."""
    lon, lat = coordinates(points, source).T
    speeds = np.full(len(lat), speed, dtype=float)
    speeds[~(speeds > 0)] = np.nan  # files write 0 for a speed that nobody set
    rhumbs = np.full(len(lat), rhumb, dtype=bool)
    speeds[0], rhumbs[0] = np.nan, False
    labels = tuple(map(clean_name, names)) if names else ("",) * len(lat)
    return Route(clean_name(name), format, lat.copy(), wrap_longitude(lon), labels, rhumbs, speeds, time)


def coordinates(points: Sequence[Sequence[Any]] | NDArray[np.float64], source: str) -> NDArray[np.float64]:
    """Rows of longitude and latitude, in range. What follows them in a point, such as height, is dropped."""
    check_count(len(points), source)
    rows = []
    for number, point in enumerate(points, start=1):
        if not isinstance(point, list | tuple | np.ndarray) or len(point) < 2:
            raise InputError(
                f"{source}: waypoint {number} needs a longitude and a latitude, not {point!r:.60}."
            )
        try:
            rows.append((_degrees(point[0], "lon"), _degrees(point[1], "lat")))
        except ValueError as error:
            raise InputError(f"{source}: waypoint {number}: {error}.") from None
    return np.array(rows).reshape(-1, 2)


def check_count(waypoints: int, source: str) -> None:
    if waypoints > MAX_WAYPOINTS:
        raise InputError(
            f"{source}: more than the limit of {MAX_WAYPOINTS:,} waypoints. Thin or split the file."
        )


def clean_name(name: str | None) -> str:
    """A name on one line, in one Unicode form, and without the characters that XML or a terminal rejects."""
    text = " ".join(unicodedata.normalize("NFC", name or "").split())
    return "".join(c for c in text if unicodedata.category(c) not in ("Cc", "Cs") and c not in "\ufffe\uffff")


def knots(text: str | None, source: str) -> float:
    """A speed that a format defines as knots, in m/s; NaN if there is none."""
    if not text or text.isspace():
        return np.nan
    try:
        if 0 <= (speed := float(text.replace(",", "."))) < np.inf:
            return speed * KNOT
    except ValueError:
        pass
    raise InputError(f"{source}: the speed {text!r:.40} is not a number of knots.")


def arriving_speeds(speeds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Speeds by the end of their leg. A list with a first speed but no last one gives them by the start."""
    return np.roll(speeds, 1) if np.isnan(speeds[-1]) and not np.isnan(speeds[0]) else speeds


def track_times(moments: Sequence[datetime | str | None]) -> NDArray[np.datetime64] | None:
    """The UTC times of a track's points, NaT where one is absent or unreadable; None if all are."""
    times = np.full(len(moments), np.datetime64("NaT", "us"))
    for index, moment in enumerate(moments):
        try:
            moment = datetime.fromisoformat(moment.strip()) if isinstance(moment, str) else moment
            if isinstance(moment, datetime):
                times[index] = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            continue
    return None if np.isnat(times).all() else times


def _degrees(value: Any, axis: str) -> float:
    label = {"lat": "latitude", "lon": "longitude"}[axis]
    try:
        degrees = float(str(value))
    except ValueError:
        try:
            degrees = parse_angle("" if value is None else str(value), axis)
        except ValueError as error:
            raise ValueError(f"the {label} {value or ''!r:.40} {error}") from None
    if not abs(degrees) <= LIMITS[axis]:
        raise ValueError(
            f"the {label} {degrees} is not within ±{LIMITS[axis]:.0f}°. "
            "Positions are WGS84 degrees; see whether latitude and longitude are swapped"
        )
    return degrees


def _geodesic_lengths(lat: NDArray[np.float64], lon: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.array(wgs84().line_lengths(lon.tolist(), lat.tolist()))


def _rhumb_lengths(lat: NDArray[np.float64], lon: NDArray[np.float64]) -> NDArray[np.float64]:
    """A rhumb line is straight on the Mercator chart, whose scale is meridian arc over isometric latitude."""
    phi = np.radians(lat)
    northing = _geodesic_lengths(lat, np.zeros_like(lon))
    rise = np.abs(np.diff(isometric_latitude(lat)))
    # Along a parallel that ratio is 0/0, and its limit is the parallel's radius.
    middle = (phi[1:] + phi[:-1]) / 2
    radius = EQUATORIAL_RADIUS * np.cos(middle) / np.sqrt(1 - ECCENTRICITY_SQUARED * np.sin(middle) ** 2)
    scale = np.divide(northing, rise, out=radius, where=rise > 1e-6)
    at_pole = np.maximum(np.abs(lat[1:]), np.abs(lat[:-1])) == 90
    return np.hypot(northing, np.where(at_pole, 0, scale * np.radians(wrap_longitude(np.diff(lon)))))
