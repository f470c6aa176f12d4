"""The helm: from a ship's orders and its route to the heading and speed that it should have."""

import math
from typing import NamedTuple

from ..clock import LONGEST_TICK
from ..earth import ECCENTRICITY
from ..geodesy import Frame, components, displace, length, offset_to, scaled, seen_from, unit
from ..jit import Record, Table, inline, routine
from ..land.distance import signed_distance
from ..land.outline import Outline
from ..lanes import LAST
from .power import attainable_speed, stopping_distance
from .tables import HOLD_HEADING, HOLD_ROUTE

# Metres off its leg, now or in so many seconds. On track, a ship needs only one helm order a tick.
_ON_TRACK, _IN_A_TURN, _SOON = 3.0, 10.0, 10.0

_ZONE_PROBE = 5.0


class Leg(NamedTuple):
    """The leg ahead, in the plane of a frame."""

    direction: complex
    end: complex  # the waypoint, or on a long leg a point far along it


@inline
def offset_of(frame: Frame, waypoint: Record) -> complex:
    return offset_to(frame, waypoint.position[0], waypoint.position[1], waypoint.position[2])


@routine
def leg_to(frame: Frame, waypoint: Record) -> Leg:
    if waypoint.rhumb != 0j:
        # A rhumb line is straight on the Mercator chart.
        x, y = waypoint.position[0], waypoint.position[1]
        east = math.atan2(frame.x * y - frame.y * x, frame.x * x + frame.y * y)
        isometric = math.asinh(frame.z / frame.north_z) - ECCENTRICITY * math.atanh(ECCENTRICITY * frame.z)
        chart = complex(east, waypoint.isometric_latitude - isometric)
        return Leg(waypoint.rhumb, scaled(chart, frame.east_radius * frame.north_z))
    pole = waypoint.pole
    east, north = components(frame, pole[0], pole[1], pole[2])
    to_port = complex(east * frame.east_curvature, north * frame.north_curvature)
    scale = 1.0 / max(length(to_port), 1e-30)
    direction = complex(to_port.imag * scale, -to_port.real * scale)
    abeam = -(pole[0] * frame.x + pole[1] * frame.y + pole[2] * frame.z) * scale
    return Leg(direction, direction * complex(seen_from(direction, offset_of(frame, waypoint)).real, abeam))


@inline
def has_passed(ship: Record, waypoint: Record, leg: Leg, here: complex, run: float) -> bool:
    """Whether an inner waypoint is reached or left abeam. `run` is how far the ship goes between looks."""
    to_go = seen_from(leg.direction, leg.end - here)
    if ship.steering == HOLD_ROUTE:
        abeam = to_go.real <= waypoint.wheel_over * ship.turning_radius + 0.5 * run
        return abeam and (
            not ship.strict or abs(to_go.imag) <= ship.arrival_radius + 2.0 * ship.turning_radius
        )
    return length(to_go) <= max(ship.arrival_radius, 0.5 * run) or (to_go.real <= 0.0 and not ship.strict)


@inline
def _astray(ship: Record, leg: Leg, here: complex, velocity: complex) -> float:
    """How far a ship that holds its route is off its leg, or soon will be."""
    if ship.steering != HOLD_ROUTE:
        return 0.0
    across = seen_from(leg.direction, velocity + ship.coming_current).imag
    return abs(seen_from(leg.direction, leg.end - here).imag) + abs(across) * _SOON


@inline
def needs_attention(ship: Record, leg: Leg, run: float) -> bool:
    """Whether one helm order will not do for a run of this length from the start of the tick."""
    near_waypoint = seen_from(leg.direction, leg.end).real <= run + max(
        2.0 * ship.turning_radius, ship.arrival_radius
    )
    return near_waypoint or _astray(ship, leg, 0j, scaled(ship.heading, ship.speed)) > _ON_TRACK


@inline
def is_manoeuvring(
    ship: Record, waypoint: Record, leg: Leg, here: complex, velocity: complex, run: float
) -> bool:
    """Whether it is in a turn of its route, or begins one within a run."""
    turns_soon = (
        seen_from(leg.direction, leg.end - here).real <= waypoint.wheel_over * ship.turning_radius + 2.0 * run
    )
    return (turns_soon and ship.steering == HOLD_ROUTE) or _astray(ship, leg, here, velocity) > _IN_A_TURN


@inline
def _course_along(ship: Record, leg: Leg, here: complex, heading: complex, run: float) -> complex:
    """Over the ground: toward a point some way up the leg, or back toward a waypoint that was missed."""
    to_go = seen_from(leg.direction, leg.end - here)
    if to_go.real > 0.0:
        ahead = min(max(1.5 * ship.turning_radius, run), to_go.real)
        return leg.direction * unit(complex(ahead, to_go.imag))
    target = seen_from(heading, leg.end - here)
    # It stands on until there is room to turn, with some to spare for the current.
    too_tight = length(target) ** 2 < 3.0 * ship.turning_radius * abs(target.imag)
    return unit(scaled(heading, ship.speed) + ship.coming_current) if too_tight else unit(leg.end - here)


@inline
def stem_current(course: complex, current: complex, speed: float) -> complex:
    """The heading that makes good a course, or that loses least to a current too strong for it."""
    if speed <= 0.0 or current == 0j:
        return course
    sideways = min(max(seen_from(course, current).imag / speed, -1.0), 1.0)
    return course * complex(math.sqrt(1.0 - sideways * sideways), -sideways)


@routine
def steer(
    ship: Record, leg: Leg, here: complex, heading: complex, speed: float, run: float
) -> tuple[complex, float]:
    """The heading and speed to make for, to be held for a run of this length."""
    course = ship.ordered_direction
    if ship.steering == HOLD_ROUTE:
        course = _course_along(ship, leg, here, heading, run)
    speed = attainable_speed(ship, speed, course)
    if ship.steering == HOLD_HEADING:
        return course, speed
    return stem_current(course, ship.coming_current, speed), speed


@inline
def _zone_distance(zones: Outline, zone: int, frame: Frame, place: complex) -> float:
    x, y, z = displace(frame, place)
    return signed_distance(zones, zone, x, y, z, math.inf)


@inline
def _slack(ship: Record) -> float:
    """The helm acts only once an interval, and a turn cuts the corner."""
    return 2.0 * LONGEST_TICK / LAST * (ship.top_speed + length(ship.coming_current)) + ship.turning_radius


@inline
def braking_room(ship: Record) -> float:
    """A speed limit farther off than this can be ignored."""
    return stopping_distance(ship, ship.top_speed + length(ship.coming_current)) + _slack(ship)


@routine
def speed_allowed(
    ship: Record, frame: Frame, here: complex, waypoints: Table, limits: Table, zones: Outline
) -> tuple[float, float]:
    """The speed from which the ship can slow for each limit on its route, and the nearest's distance."""
    allowed = nearest = math.inf
    for zone in range(len(limits)):
        limit = limits[zone].speed_limit
        place, ahead, travelled = here, ship.leg, 0.0
        while not math.isnan(limit) and travelled <= braking_room(ship) and ahead <= ship.last_waypoint:
            clearance = _zone_distance(zones, zone, frame, place)
            if travelled == 0.0:
                nearest = min(nearest, clearance)
            if clearance <= 0.0:
                room, carried = max(travelled - _slack(ship), 0.0), length(ship.coming_current)
                over_ground = math.sqrt((limit + carried) ** 2 + 2.0 * ship.deceleration * room)
                allowed = min(allowed, over_ground - carried)
                break
            gap = offset_of(frame, waypoints[ahead]) - place
            stride = max(clearance, _ZONE_PROBE)
            if stride >= length(gap):
                stride, ahead = length(gap), ahead + 1
            place, travelled = place + scaled(unit(gap), stride), travelled + stride
    return allowed, nearest
