"""The sun's position, by the Astronomical Almanac's low-precision formulas (0.01° from 1950 to 2050)."""

import math

from ..jit import Record, inline, routine
from ..lane_math import clip, sin_cos, smoothstep
from ..lanes import WIDTH, Lanes, count, double, lane, single, where

_J2000 = 946_728_000.0
_OBLIQUITY = math.radians(23.437)
_COS_OBLIQUITY, _SIN_OBLIQUITY = math.cos(_OBLIQUITY), math.sin(_OBLIQUITY)
_SIN_TWILIGHT = math.sin(math.radians(6))


@inline
def sun_direction(unix_time: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The Earth-centred unit vector toward the sun."""
    days = (unix_time - _J2000) * (1 / 86400)
    sin_anomaly, cos_anomaly = sin_cos(357.528 / 360 + 0.9856003 / 360 * days)
    sin_mean, cos_mean = sin_cos(280.460 / 360 + 0.9856474 / 360 * days)
    sin_sidereal, cos_sidereal = sin_cos(280.46061837 / 360 + 360.98564736629 / 360 * days)
    # The true longitude is the mean one plus this small angle.
    centre = sin_anomaly * (math.radians(1.915) + math.radians(0.040) * cos_anomaly)
    cos_centre = 1.0 - 0.5 * centre * centre
    toward_equinox = cos_mean * cos_centre - sin_mean * centre
    along_ecliptic = sin_mean * cos_centre + cos_mean * centre
    along_equator = along_ecliptic * _COS_OBLIQUITY
    x = toward_equinox * cos_sidereal + along_equator * sin_sidereal
    y = along_equator * cos_sidereal - toward_equinox * sin_sidereal
    return x, y, along_ecliptic * _SIN_OBLIQUITY


@routine
def remember_sun(sky: Record, time: float) -> None:
    x, y, z = sun_direction(double(time + sky.start))
    sky.sun[0], sky.sun[1], sky.sun[2], sky.sun_at = lane(x, 0), lane(y, 0), lane(z, 0), time


@routine
def _twilight(x: Lanes, y: Lanes, z: Lanes, unix_time: Lanes) -> Lanes:
    sun_x, sun_y, sun_z = sun_direction(unix_time)
    sin_elevation = sun_x * x + sun_y * y + sun_z * z
    return smoothstep(clip(0.5 + sin_elevation * (0.5 / _SIN_TWILIGHT), 0.0, 1.0))


@inline
def daylight(sky: Record, x: Lanes, y: Lanes, z: Lanes, time: Lanes) -> Lanes:
    """At normals: 0 with the sun 6° or more below the horizon, rising smoothly to 1 at 6° above."""
    # The remembered sun, turned by a short series. Clear of twilight by more than its error, that will do.
    turn = single(time - sky.sun_at) * (math.tau / 86400)
    level, westward = sky.sun[0] * x + sky.sun[1] * y, sky.sun[1] * x - sky.sun[0] * y
    sin_elevation = level + sky.sun[2] * z + turn * (westward - 0.5 * turn * level)
    error = abs(turn) * (turn * turn * (1 / 6) + 0.01) + 0.001
    if count(abs(sin_elevation) - error > _SIN_TWILIGHT) == WIDTH:
        return where(sin_elevation > 0.0, 1.0, 0.0)
    return _twilight(x, y, z, time + sky.start)
