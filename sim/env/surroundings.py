"""The observation up to the forecast: the ship, its goal, the chart, other ships and the latest readings."""

import math

from ..geodesy import offset_to, scaled, unit
from ..jit import Record, Table, inline, kernel
from ..land.distance import signed_distance
from ..land.nearby import nearest_by_sector
from ..land.outline import Outline
from ..lane_math import sin_cos
from ..lanes import count, lane, lane_numbers, least, single, store, where
from ..sensors.tables import STATION
from ..signals import LAND_HORIZON
from ..traffic.lookout import look_out
from ..traffic.tables import Traffic
from ..vessels.helm import offset_of
from ..vessels.tables import UNDERWAY
from ..weather.sampling import VISIBILITY, WIND_FROM, WIND_SPEED
from .layout import DRONE_RUNS, FULL_WIND, LAND_RUNS, TRAFFIC_RUNS, WAYPOINT_RUNS
from .outset import Outset, haze_of, outset_of, relative, route_left, squashed


@inline
def _own_state(clock: Record, ship: Record, waypoints: Table, outset: Outset, out: Record) -> None:
    per_speed, time_left = 1.0 / outset.speed, max(clock.duration - min(clock.now, ship.ended_at), 0.0)
    out.speed = min(ship.speed * per_speed, 1.0)
    out.heading_ahead, out.heading_starboard = relative(outset, ship.heading.real, ship.heading.imag, 1.0)
    # A ship knows its set from its position and its log.
    out.set_ahead, out.set_starboard = relative(outset, ship.current.real, ship.current.imag, per_speed)
    out.underway = ship.status == UNDERWAY
    out.time_left = time_left / clock.duration
    left = route_left(ship, waypoints)
    out.waypoint_distance = squashed(outset.distance, WAYPOINT_RUNS * outset.run)
    out.route_left = squashed(left, 1.0)
    out.urgency = squashed(left * ship.passage_time, time_left + 1e-9)
    if ship.leg < ship.last_waypoint:
        turn = offset_of(outset.frame, waypoints[ship.leg + 1]) - scaled(outset.ahead, outset.distance)
        turn = unit(turn)
        out.next_leg_ahead, out.next_leg_starboard = relative(outset, turn.real, turn.imag, 1.0)


@inline
def _chart(ship: Record, limits: Table, land: Outline, zones: Outline, outset: Outset, out: Record) -> None:
    frame, reach = outset.frame, LAND_RUNS * outset.run
    clearance = single(reach)
    if ship.land_clearance < reach:
        clearance = nearest_by_sector(land, 0, frame, outset.ahead, clearance)
        sea_room = least(clearance)
        if not count(clearance < reach):
            sea_room = signed_distance(land, 0, frame.x, frame.y, frame.z, LAND_HORIZON)
        ship.land_clearance = 0.99 * sea_room - 0.01  # it only spares searches, and changes no result
    to_limit, out.limit_speed = reach, 1.0
    for zone in range(len(limits)):
        distance = signed_distance(zones, zone, frame.x, frame.y, frame.z, math.inf)
        limit = limits[zone].speed_limit / outset.speed
        if math.isnan(limit):
            out.in_no_go = max(out.in_no_go, distance < 0.0)
            clearance = nearest_by_sector(zones, zone, frame, outset.ahead, clearance)
        elif max(distance, 0.0) < to_limit or (distance <= 0.0 and limit < out.limit_speed):
            to_limit, out.limit_speed = max(distance, 0.0), min(limit, 1.0)
    store(out.clearance, clearance / reach)
    out.limit_distance = to_limit / reach


@inline
def _traffic(echoes: Table, reach: float, outset: Outset, out: Record) -> None:
    for number in range(len(echoes)):
        target, place, velocity = out.traffic[number], echoes[number].offset, echoes[number].velocity
        target.valid = 1.0
        target.ahead, target.starboard = relative(outset, place.real, place.imag, 1.0 / reach)
        target.velocity_ahead, target.velocity_starboard = relative(
            outset, velocity.real, velocity.imag, 0.5 / outset.speed
        )


@inline
def _readings(sites: Table, outset: Outset, out: Record) -> None:
    """The ship's, then its drones'. Here a lane is a site."""
    shown, visibility, speed, bearing = 0, single(math.nan), single(math.nan), single(0.0)
    while shown < min(len(sites), len(out.readings)) and sites[shown].kind != STATION:
        latest, own = sites[shown].latest, lane_numbers() == shown
        visibility, speed = where(own, latest[VISIBILITY], visibility), where(own, latest[WIND_SPEED], speed)
        bearing = where(own, latest[WIND_FROM], bearing)
        shown += 1
    sine, cosine = sin_cos(bearing * (1 / 360))
    wind_ahead, wind_starboard = relative(outset, sine * speed, cosine * speed, -1 / FULL_WIND)
    haze = haze_of(visibility)
    for site in range(shown):
        slot = out.readings[site]
        if not math.isnan(lane(haze, site)):
            slot.haze_valid, slot.haze = 1.0, lane(haze, site)
        if not math.isnan(lane(wind_ahead, site)):
            slot.wind_valid = 1.0
            slot.wind_ahead, slot.wind_starboard = lane(wind_ahead, site), lane(wind_starboard, site)
        if slot.haze_valid or slot.wind_valid:
            position = sites[site].latest_position
            place = offset_to(outset.frame, position[0], position[1], position[2])
            scale = 1.0 / (DRONE_RUNS * outset.run)
            slot.ahead, slot.starboard = relative(outset, place.real, place.imag, scale)


@kernel
def observe_surroundings(
    vessel: int,
    step: float,
    clocks: Table,
    ships: Table,
    waypoints: Table,
    limits: Table,
    sites: Table,
    land: Outline,
    zones: Outline,
    traffic: Traffic | None,
    echoes: Table,
    rows: Table,
    out: Table,
) -> None:
    """For the worlds in `rows`, into the same rows of `out`, which hold zeros. `echoes` is scratch."""
    for world in rows:
        ship = ships[world, vessel]
        outset = outset_of(ship, waypoints[world], step)
        _own_state(clocks[world], ship, waypoints[world], outset, out[world])
        _chart(ship, limits[world], land, zones, outset, out[world])
        if ships.shape[1] > 1 or traffic is not None:
            reach = TRAFFIC_RUNS * outset.run
            shown = look_out(vessel, clocks[world], ships[world], traffic, reach, echoes)
            _traffic(echoes[:shown], reach, outset, out[world])
        _readings(sites[world, ship.sites[0] : ship.sites[1]], outset, out[world])
