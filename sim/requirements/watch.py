"""The last part of the move phase: follow the truth along each track, judge it, and put the ship at its end."""

import math

from .. import signals as signal
from ..geodesy import Places, components, displace, earth_centred, frame_at, keep_frame, scaled, unit
from ..jit import Record, Table, inline, kernel, routine
from ..land.distance import signed_distance
from ..land.outline import Outline
from ..lane_math import hypot
from ..lanes import (
    LAST,
    WIDTH,
    Lanes,
    count,
    greatest,
    lane,
    least,
    load,
    maximum,
    minimum,
    single,
    store,
    where,
)
from ..logs import Log
from ..vessels.encounters import afloat_until, relative_places
from ..vessels.power import Seaway, fuel_burnt, steady_power, stopping_distance
from ..vessels.tables import ARRIVED, FIXED, LEFT_DATA, PENDING, UNDERWAY
from ..vessels.track import (
    end_voyage,
    frame_of,
    heading_at,
    knot_at,
    place_at,
    places_between,
    top_speed,
    value_at,
    values_between,
)
from ..weather.conditions import Conditions, conditions_at
from ..weather.systems import first_alive, next_alive, to_centre
from ..weather.tables import Replay
from .margins import judge

# Sixteen samples cover at most this share of the distance to land, a zone or a ship, and at least so many metres.
_SHARE_OF_DISTANCE, _SHORTEST_SPAN = 0.5, 15.0

# And at most this share of a system's life. It is ignored from this many decay lengths outside its core.
_SHARE_OF_LIFE, _FAINT = 0.1, 8.0


@routine
def _span_for_systems(sky: Record, systems: Table, at: Places, speed: float) -> float:
    """The time that 16 samples can cover from the first of these places without missing a small or brief system."""
    span, earliest, latest = math.inf, lane(at.time, 0), lane(at.time, LAST)
    frame = frame_at(single(at.x), single(at.y), single(at.z))
    first = first_alive(sky, systems, earliest)
    row = next_alive(sky, systems, -1, first, earliest, latest)
    while row >= 0:
        system = systems[row]
        gap = lane(to_centre(system, at, frame)[2], 0) - system.core_radius - _FAINT / system.decay_rate
        closing = speed + system.speed + 1e-9
        to_resolve = min(LAST * system.detail / closing, _SHARE_OF_LIFE / (system.life_rate + 1e-30))
        span = min(span, max(gap / closing, to_resolve))
        row = next_alive(sky, systems, row, first, earliest, latest)
    return span


@routine
def _measure_distances(outline: Outline, layer: int, at: Places, limit: float, distances: Table) -> float:
    """Fill a signal with the distances to land or a zone, and return the first's size."""
    for number in range(WIDTH):
        distances[number] = signed_distance(
            outline, layer, lane(at.x, number), lane(at.y, number), lane(at.z, number), limit
        )
    return abs(distances[0])


@routine
def _measure_surroundings(
    vessel: int, ships: Table, tracks: Table, at: Places, land: Outline, zones: Outline, signals: Table
) -> float:
    """Fill the signals of distance, and return the time that 16 samples can cover without missing a minimum."""
    ship, speed = ships[vessel], top_speed(tracks[vessel]) + 1e-9
    nearest = math.inf
    if ship.watches_land:
        nearest = _measure_distances(land, 0, at, signal.LAND_HORIZON, signals[signal.LAND_DISTANCE])
    for zone in range(len(signals) - signal.FIRST_ZONE):
        nearest = min(
            nearest, _measure_distances(zones, zone, at, math.inf, signals[signal.FIRST_ZONE + zone])
        )
    span = max(_SHARE_OF_DISTANCE * nearest, _SHORTEST_SPAN) / speed
    if ship.watches_traffic:
        start, end = lane(at.time, 0), lane(at.time, LAST)
        closest = single(signal.TRAFFIC_HORIZON)
        for other in range(len(ships)):
            until = afloat_until(ships[other], tracks[other])
            if other != vessel and until >= start:
                east, north = relative_places(at, tracks[other], start, end)
                distance = hypot(east, north)
                closest = where(at.time <= until, minimum(closest, distance), closest)
                reach = max(_SHARE_OF_DISTANCE * lane(distance, 0), _SHORTEST_SPAN)
                span = min(span, reach / (speed + top_speed(tracks[other])))
        store(signals[signal.TRAFFIC_DISTANCE], closest)
    return span


@inline
def _burn(ship: Record, track: Record, start: float, end: float, speed: Lanes, weather: Conditions) -> Lanes:
    per_size = 1.0 / maximum(hypot(weather.wave_east, weather.wave_north), 1e-9)
    wind = weather.wind_east - weather.current_east, weather.wind_north - weather.current_north
    sea = Seaway(*wind, weather.wave_height, weather.wave_east * per_size, weather.wave_north * per_size)
    east = values_between(track, track.heading_east, start, end)
    north = values_between(track, track.heading_north, start, end)
    return fuel_burnt(ship, steady_power(ship, sea, speed, east, north), speed, (end - start) * (1 / LAST))


@inline
def _fill_signals(ship: Record, track: Record, at: Places, weather: Conditions, signals: Table) -> None:
    start, end = lane(at.time, 0), lane(at.time, LAST)
    speed = values_between(track, track.speed, start, end)
    store(signals[signal.VISIBILITY], weather.visibility)
    store(signals[signal.WIND], hypot(weather.wind_east, weather.wind_north))
    store(signals[signal.WAVE_HEIGHT], weather.wave_height)
    store(signals[signal.CURRENT], hypot(weather.current_east, weather.current_north))
    store(signals[signal.RAIN], weather.rain)
    store(signals[signal.SPEED], speed)
    fuel = _burn(ship, track, start, end, speed, weather) if ship.status != FIXED else single(0.0)
    store(signals[signal.FUEL], fuel + ship.fuel)
    ship.fuel += lane(fuel, LAST)
    store(signals[signal.STOPPING_DISTANCE], stopping_distance(ship, speed))
    store(signals[signal.UNDERWAY], 1.0 if ship.status == UNDERWAY else 0.0)
    store(
        signals[signal.ARRIVED],
        where(at.time >= (track.until if track.outcome == ARRIVED else math.inf), 1.0, 0.0),
    )


@inline
def _feel(ship: Record, weather: Conditions, ahead: float) -> None:
    """Keep the last sample, and extrapolate it by a share of a tick."""
    wind = complex(lane(weather.wind_east, LAST), lane(weather.wind_north, LAST))
    current = complex(lane(weather.current_east, LAST), lane(weather.current_north, LAST))
    waves = lane(weather.wave_height, LAST)
    ship.coming_wind = wind + scaled(wind - ship.wind, ahead)
    ship.coming_current = current + scaled(current - ship.current, ahead)
    ship.coming_wave_height = max(waves + (waves - ship.wave_height) * ahead, 0.0)
    ship.wind, ship.current, ship.wave_height, ship.rain = wind, current, waves, lane(weather.rain, LAST)
    ship.wave_direction = unit(complex(lane(weather.wave_east, LAST), lane(weather.wave_north, LAST)))


@routine
def _complete(ship: Record, track: Record) -> None:
    knot = knot_at(track, track.until)
    if value_at(track.distance, knot) > 0.0:
        frame, place, heading = frame_of(track), place_at(track, knot), heading_at(track, knot)
        x, y, z = displace(frame, place)
        ship.position[0], ship.position[1], ship.position[2] = x, y, z
        # North is another direction at the new place.
        there = frame_at(x, y, z)
        keep_frame(ship.frame, there)
        east, north = components(there, *earth_centred(frame, heading.real, heading.imag))
        ship.heading = unit(complex(east, north))
    else:
        ship.heading = unit(heading_at(track, knot))
    ship.speed = value_at(track.speed, knot)
    ship.distance += value_at(track.distance, knot)
    if track.outcome != PENDING:
        ship.outcome, ship.ended_at = track.outcome, track.until


@kernel
def watch(
    clocks: Table,
    skies: Table,
    systems: Table,
    replay: Replay,
    ships: Table,
    tracks: Table,
    checks: Table,
    comparisons: Table,
    land: Outline,
    zones: Outline,
    signals: Table,
    events: Log,
) -> None:
    for world in range(len(clocks)):
        clock, sky = clocks[world], skies[world]
        if not clock.ticking:
            continue
        clock.over = True
        for vessel in range(ships.shape[1]):
            ship, track = ships[world, vessel], tracks[world, vessel]
            if ship.outcome != PENDING:
                continue
            tick, speed = track.end - track.start, top_speed(track)
            small_systems = (speed + sky.fastest_system) * tick > LAST * sky.finest_detail
            brief_systems = tick * sky.highest_life_rate > _SHARE_OF_LIFE
            looks_around = ship.watches_land or ship.watches_traffic or len(signals) > signal.FIRST_ZONE

            # The tick is one block of 16 samples, unless something small is near.
            start, end = track.start, track.until
            shortened = False
            while True:
                at = places_between(track, start, end)
                span = math.inf
                if looks_around:
                    span = _measure_surroundings(
                        vessel, ships[world], tracks[world], at, land, zones, signals
                    )
                if (small_systems or brief_systems) and not shortened:
                    span = min(span, _span_for_systems(sky, systems[world], at, speed))
                if start + span < end and not shortened:
                    end, shortened = start + span, True
                    continue
                weather = conditions_at(sky, systems[world], replay, at)
                if count(weather.missing != 0):
                    end = least(where(weather.missing != 0, at.time, math.inf))
                    end_voyage(track, end, LEFT_DATA)
                    break
                if clock.now > 0.0:
                    _fill_signals(ship, track, at, weather, signals)
                    ship.min_visibility = min(ship.min_visibility, least(weather.visibility))
                    ship.max_wind = max(ship.max_wind, greatest(load(signals[signal.WIND])))
                    for index in range(ship.checks[0], ship.checks[1]):
                        judge(
                            checks[world, index], comparisons[world], signals, at.time, events, vessel, index
                        )
                if end >= track.until:
                    _feel(ship, weather, 0.5 if clock.now > 0.0 else 0.0)
                    break
                start, end, shortened = end, track.until, False
            _complete(ship, track)
            clock.over &= ship.outcome != PENDING
