"""A climate's weather at 16 places. Each quantity follows from the calendar and from those before it.

docs/climate.md gives the equations in words. A term that is named after a cause is that cause's effect.
"""

import math
from typing import Any, NamedTuple

import numba

from ...geodesy import Places, places_from
from ...jit import Record, Table, inline, kernel
from ...lane_math import clip, exp, mix, sin_cos
from ...lanes import DOUBLE, SINGLE, WIDTH, Lanes, maximum, minimum, single, sqrt, store
from ...linking import linked_later
from ..sun import sun_direction
from ..tables import FREEZING_SEA, SKY
from .swings import Swings, swings_at
from .tables import DEEP_LOW, FRESH_BREEZE, MID_JANUARY, WARM_SPELL, YEAR

Weights = tuple[Lanes, ...]

# The ground follows the sun an hour late, and the air is warmest and coldest five hours late.
_GROUND_LAG, _AIR_LAG = math.tau / 24, 5 * math.tau / 24
_DAWN = 0.15  # the sine of the sun's elevation that halves the night's cooling

_LIGHT_AIR = 2.0  # m/s, under which a wind's direction counts for little
_STORM = 25.0  # m/s, past which gales are favoured no more
_HALF_RAINING, _HALF_DRY = 0.3, 2.0  # the tendency to rain, and the spread, that have half their effect
_THICKEST = 3.0  # the tendency past which fog thickens no more
_LEAST_VISIBILITY = 10.0


class Local(NamedTuple):
    visibility: Lanes
    wind_east: Lanes
    wind_north: Lanes
    rain: Lanes
    air_temperature: Lanes
    spread: Lanes  # how far the dew point is under the air's temperature
    sea_temperature: Lanes
    pressure: Lanes
    cloud: Lanes


class Calendar(NamedTuple):
    seasons: Weights  # of the values for January, March and so on
    summer: Lanes  # from −1 in January to 1 in July
    sun: Lanes  # the sine of its elevation an hour ago; 0 at night
    afternoon: Lanes  # up to 1 at five in the afternoon, and down to −1 at five in the morning
    night: Lanes  # 1 without the sun, and soon 0 as it climbs
    burning: Lanes  # the sine of the sun's elevation as long ago as fog takes to feel it


class Wind(NamedTuple):
    east: Lanes
    north: Lanes
    speed: Lanes
    breeze: Lanes  # the same, in units of 10 m/s
    compass: Weights  # of the values for north, east, south and west


class Overhead(NamedTuple):
    pressure: Lanes
    high: Lanes  # the pressure above the usual
    cloud: Lanes
    rain: Lanes
    raining: Lanes  # from 0 toward 1
    drops: Lanes  # of rain and drizzle in the air
    murk: Lanes  # 1 / visibility, of the rain and drizzle


class Surface(NamedTuple):
    temperature: Lanes
    dryness: Lanes  # about the square root of the spread; it goes on below zero
    spread: Lanes
    sunshine: Lanes


@inline
def _blend(values: Table, weights: Weights) -> Lanes:
    total = values[0] * weights[0]
    for place in range(1, len(weights)):
        total += values[place] * weights[place]
    return total


@inline
def _nearness(cosine: Lanes) -> Lanes:
    """The weight of one of six seasons, from the cosine of the angle to it: 1 there, and 0 at the others."""
    return (cosine + 1.0) * (cosine * cosine * (2 / 3) - 1 / 6)


@inline
def _above_zero(value: Lanes) -> Lanes:
    """The value or 0, with the corner rounded."""
    return 0.5 * (value + sqrt(value * value + 0.25))


@inline
def _step(value: Lanes) -> Lanes:
    """The logistic curve."""
    return 1.0 / (1.0 + exp(clip(-value, -60.0, 60.0)))


@inline
def _calendar(unix_time: Lanes, x: Lanes, y: Lanes, z: Lanes, delay: float) -> Calendar:
    sine, cosine = sin_cos((unix_time - MID_JANUARY) * (1 / YEAR))
    march, may = 0.75**0.5 * sine + 0.5 * cosine, 0.75**0.5 * sine - 0.5 * cosine
    first_half = _nearness(cosine), _nearness(march), _nearness(may)
    seasons = (*first_half, _nearness(-cosine), _nearness(-march), _nearness(-may))
    sun_x, sun_y, sun_z = sun_direction(unix_time)
    level, westward = sun_x * x + sun_y * y, sun_y * x - sun_x * y
    sun = level * math.cos(_GROUND_LAG) - westward * math.sin(_GROUND_LAG) + sun_z * z
    turned, kept = sin_cos(single(delay * (1 / 86400)))
    burning = maximum(level * kept - westward * turned + sun_z * z, 0.0)
    afternoon, lit = level * math.cos(_AIR_LAG) - westward * math.sin(_AIR_LAG), maximum(sun, 0.0)
    return Calendar(seasons, -cosine, lit, afternoon, _DAWN**2 / (_DAWN**2 + lit * lit), burning)


@inline
def _wind(wind: Record, date: Calendar, swings: Swings) -> Wind:
    stormy = maximum(1.0 - swings.pressure * (wind.lows / DEEP_LOW), 0.1)
    strength = _blend(wind.strength, date.seasons) * stormy
    long, slant = wind.stretch[0], wind.stretch[1]
    east = _blend(wind.east, date.seasons) + strength * (swings.east * (1.0 + long) + swings.north * slant)
    north = _blend(wind.north, date.seasons) + strength * (swings.north * (1.0 - long) + swings.east * slant)
    aloft2 = east * east + north * north
    per_aloft2 = 1.0 / (aloft2 + _LIGHT_AIR**2)
    northward, eastward = north * abs(north) * per_aloft2, east * abs(east) * per_aloft2
    compass = (
        maximum(-northward, 0.0),
        maximum(-eastward, 0.0),
        maximum(northward, 0.0),
        maximum(eastward, 0.0),
    )
    aloft = sqrt(aloft2 + 1e-6)
    exposure = (
        1.0 + _blend(wind.compass, compass) + minimum(aloft2, _STORM**2) * (wind.gales / FRESH_BREEZE**2)
    )
    exposure -= wind.lull * date.night * _LIGHT_AIR**2 * per_aloft2
    speed = maximum(aloft * maximum(exposure, 0.1) + wind.sun * date.sun, 0.0)
    scale = speed / aloft
    return Wind(east * scale, north * scale, speed, speed * (1 / FRESH_BREEZE), compass)


@inline
def _overhead(climate: Record, date: Calendar, wind: Wind, swings: Swings) -> Overhead:
    pressure, cloud, rain, showers = climate.pressure, climate.cloud, climate.rain, climate.showers
    above = _blend(pressure.strength, date.seasons) * swings.pressure
    east, north = swings.broad_east * (1 / FRESH_BREEZE), swings.broad_north * (1 / FRESH_BREEZE)
    above += (
        pressure.toward[0] * east + pressure.toward[1] * north + pressure.wind * (east * east + north * north)
    )
    high = above * (1 / DEEP_LOW)
    cover = _blend(cloud.usual, date.seasons) + swings.cloud + _blend(cloud.compass, wind.compass)
    cover += cloud.pressure * high + cloud.wind * wind.breeze + cloud.sun * date.sun
    wet = _blend(rain.onset, date.seasons) + swings.rain + _blend(rain.compass, wind.compass)
    wet += rain.cloud * cover + rain.wind * wind.breeze + rain.pressure * high
    covered = clip(cover, 0.0, 1.0)
    falling = maximum(wet, 0.0) * covered
    drops = wet + showers.drizzle + showers.lead * swings.rain_growth + showers.patchiness * swings.thickness
    drops = maximum(drops, 0.0) * covered
    rate = maximum(_blend(rain.rate, date.seasons), 0.0) * falling * falling
    raining, murk = falling / (falling + _HALF_RAINING), drops / showers.visibility
    return Overhead(_blend(pressure.usual, date.seasons) + above, high, covered, rate, raining, drops, murk)


@inline
def _surface(climate: Record, date: Calendar, wind: Wind, sky: Overhead, swings: Swings) -> Surface:
    air, dry = climate.air_temperature, climate.dryness
    clear = 1.0 - air.shade * sky.cloud
    sunshine, afternoon = date.sun * clear, date.afternoon * clear
    stirred = wind.speed * (1.0 / air.calm)
    cooling = clear * date.night * (1.0 - date.afternoon) / (1.0 + stirred * stirred)

    in_january, in_july = _blend(air.winter_compass, wind.compass), _blend(air.summer_compass, wind.compass)
    warmth = _blend(air.strength, date.seasons) * swings.warmth
    warmth += mix(in_january, in_july, 0.5 + 0.5 * date.summer)
    extremes = air.extremes * date.summer * maximum(warmth, 0.0)
    temperature = _blend(air.usual, date.seasons) + warmth + extremes + air.rain * sky.raining
    temperature += air.sunshine * sunshine + air.afternoon * afternoon - air.night_cooling * cooling

    dryness = _blend(dry.usual, date.seasons) + swings.dryness * (1.0 + dry.by_day * date.sun)
    dryness += (
        _blend(dry.compass, wind.compass) + _blend(dry.warmth, date.seasons) * (1 / WARM_SPELL) * warmth
    )
    dryness += dry.sunshine * sunshine + dry.afternoon * afternoon - dry.night_cooling * cooling
    dryness += dry.cloud * sky.cloud + dry.rain * sky.raining + dry.wind * wind.breeze
    dryness += dry.showers * sky.drops
    root = _above_zero(dryness)
    return Surface(temperature, dryness, dry.least_spread + root * root, sunshine)


@inline
def _radiation_fog(fog: Record, date: Calendar, wind: Wind, sky: Overhead, air: Surface) -> Lanes:
    """The tendency of moist air to cool to its dew point under a clear sky, in calm, with no sun."""
    against = (
        fog.wind * wind.breeze * wind.breeze
        + fog.cloud * sqrt(sky.cloud)
        + fog.sun * date.burning * date.burning
    )
    return _blend(fog.onset, date.seasons) - fog.dryness * air.dryness - against


@inline
def _advection_fog(fog: Record, date: Calendar, wind: Wind, air: Surface, sea: Lanes) -> Lanes:
    """The tendency of air to fog over a sea that is colder than its dew point."""
    too_warm = _above_zero(sea - (air.temperature - air.spread))
    against = fog.warm_sea * too_warm + fog.dryness * air.dryness + fog.sun * date.burning
    against += fog.wind * wind.breeze * wind.breeze
    return _blend(fog.onset, date.seasons) + _blend(fog.compass, wind.compass) - against


@inline
def _haze(haze: Record, date: Calendar, wind: Wind, sky: Overhead, air: Surface, more: Lanes) -> Lanes:
    """1 / visibility. Its particles swell in damp air."""
    more += _blend(haze.compass, wind.compass) + haze.dryness * air.dryness + haze.damp / (1.0 + air.spread)
    more += haze.wind * wind.breeze + haze.sunshine * air.sunshine
    more += haze.cloud * sky.cloud + haze.pressure * sky.high
    return exp(clip(more, -30.0, 30.0)) / maximum(_blend(haze.visibility, date.seasons), 1.0)


def _local_at(sky: Record, at: Places) -> Local:
    climate, fog, mist, swings = sky.climate, sky.climate.fog, sky.climate.mist, swings_at(sky, at)
    date = _calendar(at.time + sky.start, single(at.x), single(at.y), single(at.z), fog.delay)
    wind = _wind(climate.wind, date, swings)
    overhead = _overhead(climate, date, wind, swings)
    air = _surface(climate, date, wind, overhead, swings)
    sea = maximum(_blend(climate.sea_temperature.usual, date.seasons) + swings.sea, FREEZING_SEA)

    tendency = maximum(
        _radiation_fog(climate.radiation_fog, date, wind, overhead, air),
        _advection_fog(climate.advection_fog, date, wind, air, sea),
    )
    tendency += swings.fog + fog.haze * swings.haze + fog.rain * overhead.raining
    foggy, misty = _step(fog.sharpness * tendency), _step(1.0 + mist.sharpness * tendency)
    thickness = exp(
        fog.thickening * clip(tendency, -_THICKEST, _THICKEST) + fog.patchiness * swings.thickness
    )

    unsteady = 1.0 + climate.haze.when_dry * (air.spread / (air.spread + _HALF_DRY))
    haze = _haze(climate.haze, date, wind, overhead, air, swings.haze * unsteady + mist.haze * misty)
    extinction = 1.0 / climate.haze.clearest + haze + overhead.murk
    extinction += foggy * thickness / fog.visibility

    # Fog saturates the air and hides the sky, and the air is on its way there while mist gathers.
    spread = air.spread * (1.0 - mist.saturation * misty) * (1.0 - fog.saturation * foggy)
    cloud, visibility = mix(overhead.cloud, 1.0, foggy), maximum(1.0 / extinction, _LEAST_VISIBILITY)
    return Local(visibility, *wind[:2], overhead.rain, air.temperature, spread, sea, overhead.pressure, cloud)


_types: Any = numba.types
local_at, link_local = linked_later(
    _local_at,
    _types.NamedUniTuple(SINGLE, len(Local._fields), Local),
    numba.from_dtype(SKY),
    _types.NamedUniTuple(DOUBLE, len(Places._fields), Places),
)


@kernel
def tabulate_local(skies: Table, points: Table, out: Table) -> None:
    """Each sky's `Local` at its own points, whose number is a multiple of 16. `out` is by field and sky."""
    for world in range(len(skies)):
        for first in range(0, points.shape[2], WIDTH):
            local = local_at(skies[world], places_from(points[world], first))
            for field in range(len(local)):
                store(out[field, world, first:], local[field])
