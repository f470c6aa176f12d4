"""The weather that acts on a ship: visibility, wind, waves, current and rain."""

import math
from typing import NamedTuple

from ..geodesy import Frame, Places, frame_at, length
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
    where,
)
from .noise import variation
from .replay import is_replayed, replayed, replayed_vector
from .sun import daylight
from .systems import Found, attenuation, locate, strength
from .tables import CURRENT, DEVELOPED_SEA, RAIN, VISIBILITY, WAVE_DIRECTION, WAVE_HEIGHT, WIND, Replay

# Standard deviations at a variability of 1.
_LOG_VISIBILITY_SD = 0.12
_WIND_SD, _WIND_SD_PER_SPEED = 0.5, 0.12
_LOG_CURRENT_SD = 0.1
_FINE_SHARE = 0.36  # of the variance

# Friction turns a storm's wind 20° in toward its centre, and it dies away in the inner quarter of the core.
_INFLOW, _SWIRL = math.sin(math.radians(20)), math.cos(math.radians(20))
_EYE = 0.25

# A forecast starts with the errors of this lead, and they level off over about this long.
_ANALYSIS_LEAD, _SATURATION = 2 * 3600.0, 96 * 3600.0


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
def _background(sky: Record, replay: Replay, at: Places, frame: Frame) -> Conditions:
    """Generated or replayed."""
    source, lead = believed_places(sky, at)
    clear = single(sky.clear_visibility)
    if not math.isnan(sky.night_visibility):
        clear = mix(sky.night_visibility, clear, daylight(frame, at.time + sky.start))
    wind = single(sky.wind.real), single(sky.wind.imag)
    current = single(sky.current.real), single(sky.current.imag)
    clarity = single(0.0)
    if sky.variability > 0.0:
        clarity, gust_east, gust_north, surge = variation(sky.key, sky.start, source, _FINE_SHARE)
        clear *= exp(clarity * (sky.variability * _LOG_VISIBILITY_SD))
        gustiness = sky.variability * (_WIND_SD + _WIND_SD_PER_SPEED * length(sky.wind))
        wind = wind[0] + gustiness * gust_east, wind[1] + gustiness * gust_north
        if sky.current != 0j:
            surge = exp(surge * (sky.variability * _LOG_CURRENT_SD))
            current = current[0] * surge, current[1] * surge

    missing = integer(0)
    if is_replayed(sky, VISIBILITY):
        extinction, missing = replayed(sky, replay, VISIBILITY, source, 1.0 / clear, missing)
        clear = 1.0 / extinction
    wind, missing = replayed_vector(sky, replay, WIND, source, wind, missing)
    current, missing = replayed_vector(sky, replay, CURRENT, source, current, missing)
    if sky.is_forecast:
        clear *= exp(lead * sky.haze_error)
        wind = wind[0] + lead * sky.wind_error.real, wind[1] + lead * sky.wind_error.imag
    developed = DEVELOPED_SEA * (wind[0] * wind[0] + wind[1] * wind[1])
    wave_height, missing = replayed(sky, replay, WAVE_HEIGHT, source, developed, missing)
    waves, missing = replayed_vector(sky, replay, WAVE_DIRECTION, source, wind, missing)
    rain, missing = replayed(sky, replay, RAIN, source, single(0.0), missing)
    return Conditions(clear, *wind, wave_height, *waves, *current, rain, clarity, missing)


@routine
def conditions_at(sky: Record, systems: Table, replay: Replay, at: Places) -> Conditions:
    """The background, with the storms and fog banks on top."""
    frame = frame_at(single(at.x), single(at.y), single(at.z))
    found = Found(scratch(1)[0], scratch(WIDTH), scratch(WIDTH), scratch(WIDTH))
    located, last_row = locate(sky, systems, -1, at, frame, found)
    base = _background(sky, replay, at, frame)

    clear, rain, wave_energy = base.visibility, base.rain, base.wave_height * base.wave_height
    per_clear, per_breeze = 1.0 / clear, 1.0 / maximum(hypot(base.wind_east, base.wind_north), 1e-6)
    added_extinction = storm_east = storm_north = single(0.0)
    background_share = single(1.0)
    while located:
        for number in range(located):
            system = systems[int(found.rows[number])]
            grown, reach = strength(system, at.time), attenuation(load(found.lengths[number]))
            effect = grown * reach
            added_extinction += 1.0 / mix(clear, minimum(clear, system.core_visibility), effect) - per_clear
            if system.is_fog:
                continue
            rain += effect * effect * system.peak_rain
            # Wind and waves build faster than the visibility falls, and so give warning of it.
            built = grown * (2.0 - grown)
            blowing = built * reach
            east, north = load(found.east[number]), load(found.north[number])
            pull = blowing * (system.peak_wind / maximum(hypot(east, north), _EYE * system.core_radius))
            storm_east += pull * (east * _INFLOW + north * (system.spin * _SWIRL))
            storm_north += pull * (north * _INFLOW - east * (system.spin * _SWIRL))
            background_share *= 1.0 - blowing * minimum(per_breeze * system.peak_wind, 1.0)
            wave_energy += built * blowing * (system.peak_waves * system.peak_waves)
        located, last_row = locate(sky, systems, last_row, at, frame, found) if located == WIDTH else (0, 0)

    visibility = where(added_extinction > 0.0, minimum(1.0 / (per_clear + added_extinction), clear), clear)
    wind = base.wind_east * background_share + storm_east, base.wind_north * background_share + storm_north
    waves = (base.wave_east, base.wave_north) if is_replayed(sky, WAVE_DIRECTION) else wind
    current = base.current_east, base.current_north
    return Conditions(
        visibility, *wind, sqrt(wave_energy), *waves, *current, rain, base.clarity, base.missing
    )
