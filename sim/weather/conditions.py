"""The weather that acts on a ship: visibility, wind, waves, current and rain."""

import math
from typing import NamedTuple

from ..geodesy import Frame, Places, components, frame_at, length
from ..jit import Record, Table, inline, routine
from ..lane_math import exp, hypot, mix
from ..lanes import (
    WIDTH,
    Lanes,
    integer,
    load,
    maximum,
    minimum,
    scratch,
    single,
    sqrt,
    unsigned,
    where,
)
from .local.field import local_at
from .noise import variation
from .ocean.field import ocean_at
from .ocean.vortex import murk, wind_sea
from .replay import begin_replaying, is_replayed, replayed, replayed_vector
from .sun import daylight
from .systems import Spots, attenuation, decay_lengths, locate, spots_at, strength
from .tables import (
    AIR_TEMPERATURE,
    CURRENT,
    DEVELOPED_SEA,
    DEW_POINT,
    RAIN,
    VISIBILITY,
    WAVE_DIRECTION,
    WAVE_HEIGHT,
    WIND,
    Replay,
)

# Standard deviations at a variability of 1.
_LOG_VISIBILITY_SD = 0.12
_WIND_SD, _WIND_SD_PER_SPEED = 0.5, 0.12
_LOG_CURRENT_SD = 0.1
_FINE_SHARE = 0.36  # of the variance

# With data for all of these, that variation shows only in a generated current.
_VARIED = sum(1 << quantity for quantity in (VISIBILITY, WIND, AIR_TEMPERATURE, DEW_POINT))

# Friction turns a storm's wind 20° in toward its centre, and it dies away in the inner quarter of the core.
INFLOW_ANGLE = math.radians(20)
_INFLOW, _SWIRL = math.sin(INFLOW_ANGLE), math.cos(INFLOW_ANGLE)
_EYE = 0.25

# A forecast starts with the errors of this lead, and they level off over about this long.
_ANALYSIS_LEAD, _SATURATION = 2 * 3600.0, 96 * 3600.0

_FOUND_ROWS = 4 * WIDTH

Vector = tuple[Lanes, Lanes, Lanes]  # Earth-centred


class Conditions(NamedTuple):
    """Vectors point where the air, the waves and the water go."""

    visibility: Lanes
    wind_east: Lanes
    wind_north: Lanes
    wave_height: Lanes
    wave_east: Lanes
    wave_north: Lanes
    current_east: Lanes
    current_north: Lanes
    rain: Lanes
    clarity: Lanes  # the random part of visibility, in standard deviations
    missing: Lanes  # a bit for each replayed quantity that has no data here


@inline
def believed_places(sky: Record, at: Places) -> tuple[Places, Lanes]:
    """Where a forecast takes the background from, by mistake, and the lead that sets its errors."""
    if not sky.is_forecast:
        return at, single(0.0)
    lead = maximum(at.time - sky.issued, 0.0) + _ANALYSIS_LEAD
    lead /= 1.0 + lead * (1 / _SATURATION)
    x, y, z = at.x + lead * sky.drift[0], at.y + lead * sky.drift[1], at.z + lead * sky.drift[2]
    return Places(at.time + lead * sky.clock_error, x, y, z), single(lead)


@inline
def _background(sky: Record, replay: Replay, at: Places, spots: Spots, reported: bool) -> Conditions:
    """Generated or replayed."""
    source, lead = believed_places(sky, at)
    clear = single(sky.clear_visibility)
    if not math.isnan(sky.night_visibility):
        clear = mix(sky.night_visibility, clear, daylight(sky, spots.x, spots.y, spots.z, at.time))
    wind = single(sky.wind.real), single(sky.wind.imag)
    current = single(sky.current.real), single(sky.current.imag)
    clarity = rain = single(0.0)
    plain = sky.replayed & _VARIED != _VARIED and not sky.has_climate
    if sky.variability > 0.0 and (plain or sky.current != 0j):
        clarity, gust_east, gust_north, surge = variation(sky.key, sky.start, source, _FINE_SHARE)
        clear *= exp(clarity * (sky.variability * _LOG_VISIBILITY_SD))
        gustiness = sky.variability * (_WIND_SD + _WIND_SD_PER_SPEED * length(sky.wind))
        wind = wind[0] + gustiness * gust_east, wind[1] + gustiness * gust_north
        if sky.current != 0j:
            surge = exp(surge * (sky.variability * _LOG_CURRENT_SD))
            current = current[0] * surge, current[1] * surge
    if sky.has_climate:
        local = local_at(sky, source)
        clear, wind, rain = local.visibility, (local.wind_east, local.wind_north), local.rain

    data = begin_replaying(integer(0), reported)
    if is_replayed(sky, VISIBILITY):
        extinction, data = replayed(sky, replay, VISIBILITY, source, 1.0 / clear, data)
        clear = 1.0 / extinction
    wind, data = replayed_vector(sky, replay, WIND, source, wind, data)
    current, data = replayed_vector(sky, replay, CURRENT, source, current, data)
    if sky.is_forecast:
        clear *= exp(lead * sky.haze_error)
        wind = wind[0] + lead * sky.wind_error.real, wind[1] + lead * sky.wind_error.imag
    developed = DEVELOPED_SEA * (wind[0] * wind[0] + wind[1] * wind[1])
    wave_height, data = replayed(sky, replay, WAVE_HEIGHT, source, developed, data)
    waves, data = replayed_vector(sky, replay, WAVE_DIRECTION, source, wind, data)
    rain, data = replayed(sky, replay, RAIN, source, rain, data)
    return Conditions(clear, *wind, wave_height, *waves, *current, rain, clarity, data.missing)


@routine
def _with_ocean(sky: Record, systems: Table, at: Places, base: Conditions) -> Conditions:
    ocean = ocean_at(sky, systems, at, believed_places(sky, at)[0])
    east, north = ocean.east + ocean.share * base.wind_east, ocean.north + ocean.share * base.wind_north
    speed2 = east * east + north * north
    # Without prevailing winds, the background stays as it is wherever no low reaches.
    rule = single(1.0) if sky.has_prevailing else 1.0 - ocean.share
    added = murk(ocean.rain, sqrt(speed2) * rule)
    visibility = where(added > 0.0, 1.0 / (1.0 / base.visibility + added), base.visibility)
    sea = mix(
        base.wave_height, wind_sea(speed2), 1.0 - ocean.share if is_replayed(sky, WAVE_HEIGHT) else rule
    )
    wave_height = sqrt(sea * sea + ocean.swell_energy)
    return Conditions(visibility, east, north, wave_height, *base[4:8], base.rain + ocean.rain, *base[9:])


@inline
def _pulled(total: Vector, found: Table, first: int, pull: Lanes) -> Vector:
    x, y, z = load(found[unsigned(first)]), load(found[unsigned(first + 1)]), load(found[unsigned(first + 2)])
    return total[0] + pull * x, total[1] + pull * y, total[2] + pull * z


@inline
def _in_metres(frame: Frame, vector: Vector) -> tuple[Lanes, Lanes]:
    east, north = components(frame, *vector)
    return east * frame.east_radius, north * frame.north_radius


@inline
def conditions_at(sky: Record, systems: Table, replay: Replay, at: Places) -> Conditions:
    """The truth as a voyage meets it, which misses only data that it cannot go on without."""
    found = weather_at(sky, systems, replay, at, False)
    return Conditions(*found[:-1], found.missing & ~sky.optional)


@inline
def weather_at(sky: Record, systems: Table, replay: Replay, at: Places, reported: bool) -> Conditions:
    """The background and the ocean's weather, with the storms and fog banks on top."""
    spots, rows, found = spots_at(at), scratch(1)[0], scratch(_FOUND_ROWS)
    base = _background(sky, replay, at, spots, reported)
    if sky.has_ocean:
        base = _with_ocean(sky, systems, at, base)
    located, last_row = locate(sky, systems, -1, spots, rows, found)

    clear, rain, wave_energy = base.visibility, base.rain, base.wave_height * base.wave_height
    per_clear, per_breeze = 1.0 / clear, 1.0 / maximum(hypot(base.wind_east, base.wind_north), 1e-6)
    added_extinction, background_share = single(0.0), single(1.0)
    inflow = swirl = (single(0.0), single(0.0), single(0.0))
    while located:
        for number in range(located):
            system = systems[unsigned(rows[unsigned(number)])]
            distance = load(found[unsigned(4 * number + 3)])
            grown, reach = strength(system, at.time), attenuation(decay_lengths(system, distance))
            effect = grown * reach
            added_extinction += 1.0 / mix(clear, minimum(clear, system.core_visibility), effect) - per_clear
            if system.is_fog:
                continue
            rain += effect * effect * system.peak_rain
            # Wind and waves build faster than the visibility falls, and so give warning of it.
            built = grown * (2.0 - grown)
            blowing = built * reach
            pull = blowing * (system.peak_wind / maximum(distance, single(system.core_radius) * _EYE))
            inflow = _pulled(inflow, found, 4 * number, pull)
            swirl = _pulled(swirl, found, 4 * number, pull * system.spin)
            background_share *= 1.0 - blowing * minimum(per_breeze * system.peak_wind, 1.0)
            wave_energy += built * blowing * (system.peak_waves * system.peak_waves)
        more = located == WIDTH
        located, last_row = locate(sky, systems, last_row, spots, rows, found) if more else (0, 0)

    visibility = where(added_extinction > 0.0, minimum(1.0 / (per_clear + added_extinction), clear), clear)
    frame = frame_at(spots.x, spots.y, spots.z)
    inflow_east, inflow_north = _in_metres(frame, inflow)
    swirl_east, swirl_north = _in_metres(frame, swirl)
    wind = (
        base.wind_east * background_share + (inflow_east * _INFLOW + swirl_north * _SWIRL),
        base.wind_north * background_share + (inflow_north * _INFLOW - swirl_east * _SWIRL),
    )
    waves = (base.wave_east, base.wave_north) if is_replayed(sky, WAVE_DIRECTION) else wind
    current = base.current_east, base.current_north
    return Conditions(
        visibility, *wind, sqrt(wave_energy), *waves, *current, rain, base.clarity, base.missing
    )
