"""Temperature, humidity, pressure and cloud. They run ahead of each system, so they are its precursors."""

from typing import NamedTuple

from ..geodesy import Places, components, frame_at
from ..jit import Record, Table, inline, routine
from ..lane_math import atan2_degrees, clip, exp, hypot, mix
from ..lanes import Lanes, greatest, least, maximum, minimum, single, sqrt, where
from .conditions import believed_places
from .local.field import local_at
from .noise import variation
from .ocean.climate import warmth_at
from .ocean.field import ocean_at
from .replay import begin_replaying, is_replayed, replayed
from .sun import sun_direction
from .systems import attenuation, decay_lengths, first_alive, next_alive, spots_at, strength, to_centre
from .tables import AIR_TEMPERATURE, CLOUD, DEW_POINT, FREEZING_SEA, PRESSURE, SEA_TEMPERATURE, Replay

_LEAD = 20 * 60.0

# Standard deviations at a variability of 1.
_AIR_SD, _SEA_SD, _PRESSURE_SD, _CLOUD_SD, _LOG_SPREAD_SD = 0.8, 0.3, 200.0, 0.15, 0.2
_FINE_SHARE = 0.02  # of the variance: these change with the air mass

_SOLAR_WARMING = 1.0  # kelvin with the sun overhead
_STORM_COOLING = 3.0
_STORM_MOISTENING = 0.8  # share of the dew-point spread that a storm closes
_FOG_SEA_DEFICIT = 2.0
# Cyclostrophic balance: a fall of about 2.1 V² pascals drives a wind of V.
_LEAST_PRESSURE_FALL, _PRESSURE_FALL_PER_WIND2 = 100.0, 2.1


class Air(NamedTuple):
    air_temperature: Lanes
    dew_point: Lanes
    sea_temperature: Lanes
    pressure: Lanes
    cloud: Lanes
    solar_elevation: Lanes
    missing: Lanes


@inline
def _plain_air(sky: Record, at: Places, source: Places, sun_up: Lanes, clarity: Lanes) -> tuple[Lanes, ...]:
    """Temperature, dew-point spread, sea temperature, pressure and cloud, without a climate."""
    warmth, sea_warmth, weight, cover = variation(~sky.key, sky.start, source, _FINE_SHARE)
    air = sky.air_temperature + warmth * (sky.variability * _AIR_SD) + sun_up * _SOLAR_WARMING
    sea = sky.air_temperature + sky.sea_minus_air + sea_warmth * (sky.variability * _SEA_SD)
    if sky.warmth_by_latitude:
        regional = warmth_at(sky, at)
        air, sea = air + regional, maximum(sea + regional, FREEZING_SEA)
    spread = sky.dew_point_spread * exp(clarity * (sky.variability * _LOG_SPREAD_SD))
    pressure = sky.pressure + weight * (sky.variability * _PRESSURE_SD)
    return air, spread, sea, pressure, sky.cloud + cover * (sky.variability * _CLOUD_SD)


@routine
def air_at(
    sky: Record, systems: Table, replay: Replay, at: Places, clarity: Lanes, missing: Lanes, reported: bool
) -> Air:
    """`clarity` and `missing` are those of the conditions at the same places."""
    frame = frame_at(single(at.x), single(at.y), single(at.z))
    source, _ = believed_places(sky, at)
    sun_x, sun_y, sun_z = sun_direction(at.time + sky.start)
    sun_up = sun_x * frame.x + sun_y * frame.y + sun_z * frame.z
    sun_east, sun_north = components(frame, sun_x, sun_y, sun_z)

    if sky.has_climate:
        air, spread, sea, pressure, cloud = local_at(sky, source)[4:]
    else:
        air, spread, sea, pressure, cloud = _plain_air(sky, at, source, sun_up, clarity)
    air, data = replayed(sky, replay, AIR_TEMPERATURE, source, air, begin_replaying(missing, reported))
    if is_replayed(sky, DEW_POINT):
        dew_point, data = replayed(sky, replay, DEW_POINT, source, air - spread, data)
        has_air = ~data.missing & sky.replayed & 1 << AIR_TEMPERATURE != 0
        spread = where(has_air, maximum(air - dew_point, 0.0), spread)
        air = where(has_air, air, dew_point + spread)
    sea, data = replayed(sky, replay, SEA_TEMPERATURE, source, sea, data)
    pressure, data = replayed(sky, replay, PRESSURE, source, pressure, data)
    cloud, data = replayed(sky, replay, CLOUD, source, cloud, data)

    clear_of_storms = clear_of_fog = single(1.0)
    if sky.has_ocean:
        ocean = ocean_at(sky, systems, at, source)
        pressure = mix(sky.pressure, pressure, ocean.share) + ocean.pressure
        clear_of_storms = ocean.clear_sky
    here, ahead = spots_at(at), spots_at(Places(at.time + _LEAD, at.x, at.y, at.z))
    earliest, latest = least(at.time), greatest(ahead.time)
    first = first_alive(sky, systems, earliest)
    row = next_alive(sky, systems, -1, first, earliest, latest)
    while row >= 0:
        system = systems[row]
        # The square root doubles the reach.
        now = strength(system, at.time) * sqrt(attenuation(decay_lengths(system, to_centre(system, here)[3])))
        coming = strength(system, ahead.time) * sqrt(
            attenuation(decay_lengths(system, to_centre(system, ahead)[3]))
        )
        if system.is_fog:
            clear_of_fog *= 1.0 - maximum(now, coming)
        else:
            clear_of_storms *= 1.0 - maximum(now, coming)
            pressure -= (
                0.5 * (now + coming) * (_LEAST_PRESSURE_FALL + _PRESSURE_FALL_PER_WIND2 * system.peak_wind**2)
            )
        row = next_alive(sky, systems, row, first, earliest, latest)

    air -= (1.0 - clear_of_storms) * _STORM_COOLING
    spread *= mix(1.0 - _STORM_MOISTENING, 1.0, clear_of_storms) * clear_of_fog * clear_of_fog
    sea = mix(minimum(sea, air - _FOG_SEA_DEFICIT), sea, clear_of_fog)
    cloud = 1.0 - (1.0 - clip(cloud, 0.0, 1.0)) * clear_of_storms * clear_of_fog
    elevation = atan2_degrees(sun_up, hypot(sun_east, sun_north))
    return Air(air, air - spread, sea, pressure, cloud, elevation, data.missing)
