"""Drone sorties: launch, fly out, hold or patrol, return and recharge, each at its exact time."""

import math

from ..events import (
    DRONE_LANDED,
    DRONE_LAUNCHED,
    DRONE_LOST,
    DRONE_LOW_ON_BATTERY,
    DRONE_ON_STATION,
    DRONE_RECALLED,
)
from ..geodesy import length, scaled, seen_from, unit
from ..jit import Record, Table, inline, routine
from ..logs import Log, note
from ..vessels.helm import offset_of
from ..vessels.track import frame_of, heading_at, knot_at, place_at
from .tables import DOCKED, HOLDING, LOST, OUTBOUND, RETURNING

_TURNAROUND = 60.0

# It takes off only with this share of its airspeed to spare over the wind on deck.
_SPARE_AIRSPEED = 0.1


@inline
def _closing_speed(drone: Record, direction: complex, air: complex) -> float:
    """Toward a target past which the air moves at `air`; 0 if the drone cannot make headway."""
    flow = seen_from(direction, air)
    return max(flow.real + math.sqrt(max(drone.airspeed**2 - flow.imag**2, 0.0)), 0.0)


@inline
def _spare_battery(drone: Record, offset: complex, battery: float, air: complex) -> float:
    """Seconds of flight beyond the reserve and the way home."""
    distance = length(offset)
    way_home = distance / max(_closing_speed(drone, scaled(offset, -1.0 / max(distance, 1e-9)), air), 1e-3)
    return battery - drone.reserve * drone.endurance - way_home


@inline
def station_offset(drone: Record, track: Record, time: float) -> complex:
    if drone.turns_with_ship:
        return drone.station * unit(heading_at(track, knot_at(track, time))) * -1j
    return drone.station


@routine
def _fly_leg(drone: Record, ship: Record, track: Record, waypoints: Table, until: float) -> int:
    """Fly on until a time, or until something happens first. Returns what happened, or −1."""
    span = until - drone.flown_to
    knot = knot_at(track, drone.flown_to)
    ship_place = place_at(track, knot)
    velocity = scaled(place_at(track, knot_at(track, until)) - ship_place, 1.0 / span)
    air = (0j if drone.ideal else ship.wind) - velocity

    # Everything is reckoned from the moving ship, from which a patrol's waypoint drifts astern.
    patrolling = drone.patrol[1] > drone.patrol[0] and drone.state != RETURNING
    target, drift = 0j, 0j
    if patrolling:
        target, drift = offset_of(frame_of(track), waypoints[drone.patrol_leg]) - ship_place, -velocity
    elif drone.state != RETURNING:
        target = station_offset(drone, track, until)
    arrival, motion = math.inf, drift
    if drone.state == HOLDING:
        drone.offset = target
    else:
        direction, distance = unit(target - drone.offset), length(target - drone.offset)
        closing = _closing_speed(drone, direction, air - drift)
        arrival = max(distance / max(closing, 1e-9), 1.0)
        motion += scaled(direction, distance / arrival)

    flown, happening = min(span, arrival), -1
    if drone.state == RETURNING:
        if drone.battery < flown:
            flown, happening = drone.battery, DRONE_LOST
    elif not drone.ideal:
        spare = _spare_battery(drone, drone.offset + scaled(motion, flown), drone.battery - flown, air)
        if spare < 0.0:
            spare_now = max(_spare_battery(drone, drone.offset, drone.battery, air), 0.0)
            flown, happening = flown * spare_now / (spare_now - spare), DRONE_LOW_ON_BATTERY
    drone.offset += scaled(motion, flown)
    drone.battery -= 0.0 if drone.ideal else flown
    drone.flown_to = until if flown == span else drone.flown_to + flown
    if happening >= 0 or flown < arrival:
        return happening
    if drone.state == RETURNING:
        return DRONE_LANDED
    if drone.patrol[1] - drone.patrol[0] > 1:
        drone.patrol_leg = drone.patrol_leg + 1 if drone.patrol_leg + 1 < drone.patrol[1] else drone.patrol[0]
        return -1
    return DRONE_ON_STATION


@inline
def idles(drone: Record, track: Record, until: float, air_speed: float) -> bool:
    """Bring a drone up to a time if it surely just stays on deck or on station, as it mostly does.

    `air_speed` is at least that of the air past the ship.
    """
    span = until - drone.flown_to
    if until >= drone.lost_at:
        return drone.state == LOST
    if span <= 0.0:
        return True
    if drone.state == HOLDING and drone.patrol[1] == drone.patrol[0]:
        spare = drone.battery - span - drone.reserve * drone.endurance
        way_home = abs(drone.station.real) + abs(drone.station.imag)
        if not drone.ideal and (spare <= 0.0 or spare * (drone.airspeed - air_speed) <= way_home):
            return False
        drone.offset = station_offset(drone, track, until)
        drone.battery -= 0.0 if drone.ideal else span
    elif drone.state != DOCKED or drone.ready_at < until:
        return False
    drone.flown_to = until
    return True


@routine
def fly(
    drone: Record,
    ship: Record,
    track: Record,
    waypoints: Table,
    until: float,
    events: Log,
    vessel: int,
    site: int,
) -> None:
    """Bring a drone up to a time within the tick."""
    horizon = min(until, drone.lost_at)
    while drone.state != LOST and (drone.flown_to < horizon or until >= drone.lost_at):
        if drone.flown_to >= horizon:
            happening = DRONE_LOST
        elif drone.state == DOCKED:
            drone.flown_to = min(max(drone.flown_to, drone.ready_at), horizon)
            happening = DRONE_LAUNCHED if drone.flown_to < horizon else -1
        else:
            happening = _fly_leg(drone, ship, track, waypoints, horizon)

        if happening == DRONE_LAUNCHED:
            drone.state, drone.battery = OUTBOUND, drone.endurance
        elif happening == DRONE_ON_STATION:
            drone.state = HOLDING
        elif happening == DRONE_LOW_ON_BATTERY:
            drone.state = RETURNING
        elif happening == DRONE_LANDED:
            charging = drone.recharge * (1.0 - drone.battery / drone.endurance)
            drone.state = DOCKED
            drone.offset = 0j
            drone.ready_at = drone.flown_to + max(charging, _TURNAROUND)
        elif happening == DRONE_LOST:
            drone.state = LOST
        if happening >= 0:
            note(events, drone.flown_to, vessel, happening, site)


@inline
def beyond_limits(drone: Record, wind: float, rain: float) -> bool:
    return not drone.ideal and (wind > drone.max_wind or rain > drone.max_rain)


@inline
def can_launch(drone: Record, wind: float, rain: float, wind_on_deck: float) -> bool:
    too_fast = not drone.ideal and wind_on_deck > (1.0 - _SPARE_AIRSPEED) * drone.airspeed
    return not (too_fast or beyond_limits(drone, wind, rain))


@inline
def recall(drone: Record, events: Log, vessel: int, site: int) -> None:
    if drone.state == OUTBOUND or drone.state == HOLDING:
        drone.state = RETURNING
        note(events, drone.flown_to, vessel, DRONE_RECALLED, site)
