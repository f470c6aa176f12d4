"""The sun's position, by the Astronomical Almanac's low-precision formulas (0.01° from 1950 to 2050)."""

import math

from ..geodesy import Frame
from ..jit import inline, routine
from ..lane_math import clip, cos_turns, sin_turns, smoothstep
from ..lanes import Lanes, rint, single

_J2000 = 946_728_000.0
_OBLIQUITY = math.radians(23.437)
_COS_OBLIQUITY, _SIN_OBLIQUITY = math.cos(_OBLIQUITY), math.sin(_OBLIQUITY)
_SIN_TWILIGHT = math.sin(math.radians(6))


@inline
def _turns(degrees_at_j2000: float, degrees_a_day: float, days: Lanes) -> Lanes:
    turns = degrees_at_j2000 / 360 + degrees_a_day / 360 * days
    return single(turns - rint(turns))


@routine
def sun_direction(unix_time: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The Earth-centred unit vector toward the sun."""
    days = (unix_time - _J2000) * (1 / 86400)
    anomaly = _turns(357.528, 0.9856003, days)
    equation_of_centre = 1.915 / 360 * sin_turns(anomaly) + 0.020 / 360 * sin_turns(2.0 * anomaly)
    longitude = _turns(280.460, 0.9856474, days) + equation_of_centre
    toward_equinox, along_ecliptic = cos_turns(longitude), sin_turns(longitude)
    along_equator = along_ecliptic * _COS_OBLIQUITY
    sidereal = _turns(280.46061837, 360.98564736629, days)
    cosine, sine = cos_turns(sidereal), sin_turns(sidereal)
    x, y = toward_equinox * cosine + along_equator * sine, along_equator * cosine - toward_equinox * sine
    return x, y, along_ecliptic * _SIN_OBLIQUITY


@inline
def daylight(frame: Frame, unix_time: Lanes) -> Lanes:
    """0 with the sun 6° or more below the horizon, rising smoothly to 1 at 6° above."""
    x, y, z = sun_direction(unix_time)
    sin_elevation = x * frame.x + y * frame.y + z * frame.z
    return smoothstep(clip(0.5 + sin_elevation * (0.5 / _SIN_TWILIGHT), 0.0, 1.0))
