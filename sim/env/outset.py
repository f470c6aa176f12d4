"""What observations, actions and rewards are measured from: the way to the next waypoint."""

import math
from typing import NamedTuple

from ..earth import MEAN_RADIUS
from ..geodesy import Frame, kept_frame, length, scaled
from ..jit import Record, Table, inline
from ..lanes import Lanes, maximum, minimum
from ..vessels.helm import offset_of
from ..vessels.tables import ARRIVED
from .layout import HALF_HAZE, LONGEST_RUN, SHORTEST_RUN_TIME


class Outset(NamedTuple):
    frame: Frame
    ahead: complex  # a unit vector
    distance: float  # to the waypoint
    speed: float  # ordered for the leg
    run: float


@inline
def outset_of(ship: Record, waypoints: Table, step: float) -> Outset:
    frame, waypoint = kept_frame(ship.frame), waypoints[ship.leg]
    offset = offset_of(frame, waypoint)
    distance = length(offset)
    ahead = scaled(offset, 1.0 / distance) if distance > 1e-3 else 1j
    run = min(waypoint.speed * max(step, SHORTEST_RUN_TIME), LONGEST_RUN)
    return Outset(frame, ahead, distance, waypoint.speed, run)


@inline
def route_left(ship: Record, waypoints: Table) -> float:
    """The way to the goal through the waypoints ahead, as a share of the route. A station has all left."""
    whole, waypoint = waypoints[ship.first_waypoint].remaining, waypoints[ship.leg]
    if ship.outcome == ARRIVED or whole == 0.0:
        return 0.0 if ship.outcome == ARRIVED else 1.0
    chord2 = 0.0
    for axis in range(3):
        chord2 += (waypoint.position[axis] - ship.position[axis]) ** 2
    return (2.0 * MEAN_RADIUS * math.asin(min(0.5 * math.sqrt(chord2), 1.0)) + waypoint.remaining) / whole


@inline
def relative(outset: Outset, east: Lanes, north: Lanes, scale: float) -> tuple[Lanes, Lanes]:
    """A vector's parts ahead and to starboard, scaled and kept within ±1."""
    along_east, along_north = outset.ahead.real * scale, outset.ahead.imag * scale
    ahead, starboard = east * along_east + north * along_north, east * along_north - north * along_east
    return minimum(maximum(ahead, -1.0), 1.0), minimum(maximum(starboard, -1.0), 1.0)


@inline
def squashed(value: Lanes, half: float) -> Lanes:
    """From 0 toward 1, and 0.5 at `half`."""
    return value / (value + half)


@inline
def haze_of(visibility: Lanes) -> Lanes:
    return HALF_HAZE / (visibility + HALF_HAZE)
