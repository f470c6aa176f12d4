"""The sun's position, by the Astronomical Almanac's low-precision formulas (0.01° from 1950 to 2050)."""

import math

from ..geodesy import Frame
from ..jit import inline
from ..lane_math import clip, sin_cos, smoothstep
from ..lanes import Lanes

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


@inline
def daylight(frame: Frame, unix_time: Lanes) -> Lanes:
    """0 with the sun 6° or more below the horizon, rising smoothly to 1 at 6° above."""
    x, y, z = sun_direction(unix_time)
    sin_elevation = x * frame.x + y * frame.y + z * frame.z
    return smoothstep(clip(0.5 + sin_elevation * (0.5 / _SIN_TWILIGHT), 0.0, 1.0))
