"""The end of the move phase: follow the truth along each track, judge it, and put the ship at its end."""

import math

from .. import signals as signal
from ..geodesy import Places, components, displace, earth_centred, frame_at, keep_frame, scaled, unit
from ..jit import Record, Table, inline, kernel, routine
from ..land.outline import Outline
from ..lane_math import clip, hypot, running_sum
from ..lanes import (
    LAST,
    Lanes,
    count,
    greatest,
    lane,
    least,
    load,
    maximum,
    single,
    store,
    where,
)
from ..logs import Log
from ..traffic.tables import Traffic
from ..vessels.power import fuel_burnt, seaway_in, steady_power, stopping_distance
from ..vessels.tables import ARRIVED, FIXED, HELD, LEFT_DATA, PENDING, UNDERWAY
from ..vessels.track import (
    end_voyage,
    frame_of,
    heading_at,
    knot_at,
    place_at,
    places_between,
    value_at,
    values_between,
)
from ..weather.conditions import Conditions, conditions_at
from ..weather.replay import fetch_next
from ..weather.sun import remember_sun
from ..weather.tables import Replay
from .margins import judge, next_cut
from .surroundings import has_fine_systems, measure_surroundings, span_for_systems

_SUN_AHEAD = 5400.0  # seconds: forecasts ask about the hours to come


@inline
def _burn(ship: Record, track: Record, start: float, end: float, speed: Lanes, weather: Conditions) -> Lanes:
    sea = seaway_in(weather)
    east = values_between(track, track.heading_east, start, end)
    north = values_between(track, track.heading_north, start, end)
    return fuel_burnt(ship, steady_power(ship, sea, speed, east, north), speed, (end - start) * (1 / LAST))


@inline
def _next_stage(ship: Record, time: float) -> float:
    """When a hold by a port next begins, turns into pilotage or ends."""
    if ship.held_from > time:
        return ship.held_from
    return ship.admitted_at if ship.admitted_at > time else ship.held_until


@inline
def _fill_signals(ship: Record, track: Record, at: Places, weather: Conditions, signals: Table) -> float:
    """Returns the fuel burnt over these samples."""
    start, end = lane(at.time, 0), lane(at.time, LAST)
    speed, underway, waiting = (
        values_between(track, track.speed, start, end),
        ship.status == UNDERWAY,
        single(0.0),
    )
    if ship.calls[1] > ship.calls[0]:
        is_held = ship.held_from <= start < ship.held_until
        speed, underway = speed * (0.0 if is_held else 1.0), not is_held or start >= ship.admitted_at
        underway &= ship.departed_at <= start
        waiting = single(clip(at.time, 0.0, ship.admitted_at) - ship.queued_at)
        waiting = maximum(waiting, 0.0) + ship.waited
    store(signals[signal.VISIBILITY], weather.visibility)
    store(signals[signal.WIND], hypot(weather.wind_east, weather.wind_north))
    store(signals[signal.WAVE_HEIGHT], weather.wave_height)
    store(signals[signal.CURRENT], hypot(weather.current_east, weather.current_north))
    store(signals[signal.RAIN], weather.rain)
    store(signals[signal.SPEED], speed)
    fuel = _burn(ship, track, start, end, speed, weather) if ship.status != FIXED else single(0.0)
    store(signals[signal.FUEL], fuel + ship.fuel)
    store(signals[signal.STOPPING_DISTANCE], stopping_distance(ship, speed))
    store(signals[signal.UNDERWAY], 1.0 if underway else 0.0)
    store(signals[signal.WAITING], waiting)
    store(
        signals[signal.ARRIVED],
        where(at.time >= (track.until if track.outcome == ARRIVED else math.inf), 1.0, 0.0),
    )
    return lane(fuel, LAST)


@inline
def _feel(ship: Record, weather: Conditions, ahead: float) -> None:
    """Keep the last sample, which drives the ship through the next tick.

    The current is extrapolated by a share of a tick. The wind is not: that would overshoot a squall's peak.
    """
    current = complex(lane(weather.current_east, LAST), lane(weather.current_north, LAST))
    ship.current, ship.coming_current = current, current + scaled(current - ship.current, ahead)
    ship.wind = complex(lane(weather.wind_east, LAST), lane(weather.wind_north, LAST))
    ship.wave_height, ship.rain = lane(weather.wave_height, LAST), lane(weather.rain, LAST)
    ship.visibility, ship.clarity = lane(weather.visibility, LAST), lane(weather.clarity, LAST)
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
    ship.speed = 0.0 if ship.status == HELD else value_at(track.speed, knot)
    ship.distance += value_at(track.distance, knot)
    if track.outcome != PENDING:
        ship.outcome, ship.ended_at = track.outcome, track.until


@routine
def _note_worst_place(check: Record, track: Record) -> None:
    x, y, z = displace(frame_of(track), place_at(track, knot_at(track, check.margin_at)))
    check.worst_place[0], check.worst_place[1], check.worst_place[2] = x, y, z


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
    traffic: Traffic | None,
    signals: Table,
    events: Log,
) -> None:
    for world in range(len(clocks)):
        clock, sky = clocks[world], skies[world]
        if not clock.ticking:
            continue
        fetch_next(clocks, skies, replay, world)
        clock.over = True
        if not math.isnan(sky.night_visibility) and (sky.sun_at <= clock.now or clock.now <= 0.0):
            remember_sun(sky, clock.now + _SUN_AHEAD)
        for vessel in range(ships.shape[1]):
            ship, track = ships[world, vessel], tracks[world, vessel]
            if ship.outcome != PENDING:
                continue
            fine_systems = has_fine_systems(sky, track)
            looks_around = ship.watches_land or ship.watches_traffic or len(signals) > signal.FIRST_ZONE

            # The tick is one block of 16 samples, unless something small or sudden cuts it into several.
            start, end, uncut = track.start, track.until, True
            while True:
                at = places_between(track, start, end)
                span = (
                    span_for_systems(sky, systems[world], track, at) if fine_systems and uncut else math.inf
                )
                if looks_around:
                    world_state = ships[world], tracks[world], checks[world], comparisons[world]
                    around = measure_surroundings(
                        vessel, *world_state, land, zones, traffic, clock.traffic_start, at, uncut, signals
                    )
                    span = min(span, around)
                if uncut and start + span < end:
                    end, uncut = start + span, False
                    continue
                weather = conditions_at(sky, systems[world], replay, at)
                if count(weather.missing != 0):
                    end_voyage(track, least(where(weather.missing != 0, at.time, math.inf)), LEFT_DATA)
                    break
                if clock.now > 0.0:
                    burnt, cut = _fill_signals(ship, track, at, weather, signals), end
                    if ship.held_until > max(start, ship.held_from):
                        cut = min(cut, _next_stage(ship, start))
                    for index in range(ship.checks[0], ship.checks[1]):
                        cut = min(cut, next_cut(checks[world, index], comparisons[world], signals, at.time))
                    if cut < end:
                        end, uncut = cut, False
                        continue
                    ship.fuel += burnt
                    ship.min_visibility = min(ship.min_visibility, least(weather.visibility))
                    ship.max_wind = max(ship.max_wind, greatest(load(signals[signal.WIND])))
                    violated = single(0.0)
                    for index in range(ship.checks[0], ship.checks[1]):
                        check = checks[world, index]
                        own = judge(check, comparisons[world], signals, at.time, events, vessel, index)
                        violated = maximum(violated, own)
                        if check.always and check.margin < 0.0 and check.margin_at >= start:
                            _note_worst_place(check, track)
                    ship.violated_for += lane(running_sum(violated), LAST)
                if end >= track.until:
                    _feel(ship, weather, 0.5 if clock.now > 0.0 else 0.0)
                    break
                start, end, uncut = end, track.until, True
            _complete(ship, track)
            clock.over &= ship.outcome != PENDING
