"""Trying an order out with the engine's own ship, which turns and stops slowly.

Places here are metres east and north of the ship.
"""

import math
from typing import NamedTuple

from ....sim.geodesy import Frame, displace, length, scaled, unit
from ....sim.jit import Record, inline, routine
from ....sim.vessels.helm import stem_current
from ....sim.vessels.sail import respond
from .chart import distance_to_leg, sound
from .tables import Passage

_SECONDS_A_LOOK, _SHORTEST_ORDER = 5.0, 20.0

# However short a tick is, it steers for a point so many turning radii ahead.
LOOK_AHEAD = 2.0

# The room after the next order counts this many times over, since that order is not yet given.
_LAST_RESORT = 3.0

# A current of less than so many m/s is ignored in that. In any other it tries turns of so many radians.
_SLACK_WATER, _TURNS = 0.05, (0.0, 0.5, -0.5, 1.1, -1.1, 2.0, -2.0)

# The room that counts inside a no-go zone: little, but more than aground.
_IN_A_ZONE = 10.0


@inline
def ample_room(terms: Record) -> float:
    return max(terms.berth, 1.1 * terms.offing)


@routine
def room_about(passage: Passage, frame: Frame, offset: complex, limit: float) -> float:
    """The distance to the nearest wall, up to a limit."""
    x, y, z = displace(frame, offset)
    room = limit
    for number in range(len(passage.layers)):
        layer = passage.layers[number]
        if layer.wall:
            distance = sound(passage, number, x, y, z, limit)
            room = min(room, distance if layer.solid else max(distance, _IN_A_ZONE))
    return room


class Motion(NamedTuple):
    place: complex
    bow: complex
    way: float


@inline
def _outset(helm: Record, heading: complex, speed: float) -> Motion:
    """The ship as an order is given."""
    return (
        Motion(0j, heading, min(speed, helm.speed)) if helm.poised else Motion(0j, helm.heading, helm.speed)
    )


@routine
def run_to(hull: Record, helm: Record, heading: complex, speed: float, distance: float) -> complex:
    """Where an order has taken the ship once it is so far off, or else by the next order."""
    here, bow, way = _outset(helm, heading, speed)
    looks = math.ceil(helm.span / _SECONDS_A_LOOK)
    for _ in range(looks):
        bow, way, move = respond(hull, bow, way, heading, speed, helm.span / looks)
        here += move
        if length(here) >= distance:
            break
    return here


@routine
def _obey(
    passage: Passage, helm: Record, frame: Frame, motion: Motion, heading: complex, speed: float, span: float
) -> tuple[float, Motion]:
    """The least room under an order for so many seconds, and the ship after them.

    If it grounds, the room is negative: the sooner, the more. If it arrives, its place is the goal.
    """
    hull, (here, bow, way) = passage.hull[0], motion
    looks, ample = math.ceil(span / _SECONDS_A_LOOK), ample_room(passage.terms[0])
    least, free = ample, 0.0
    for look in range(looks):
        bow, way, move = respond(hull, bow, way, heading, speed, span / looks)
        if distance_to_leg(helm.goal, here, here + move) < 0.9 * hull.arrival_radius:
            return least, Motion(helm.goal, bow, way)
        left = length(move)
        while free < left:
            left -= free
            room = room_about(passage, frame, here + scaled(move, 1.0 - left / length(move)), 4.0 * ample)
            if room <= 0.0:
                return -1.0 / (look + 1), motion
            least = min(least, room)
            free = max(room - least, 0.2 * room, 1.0)
        here, free = here + move, free - left
    return least, Motion(here, bow, way)


@inline
def steerage_in(helm: Record) -> float:
    """The speed that it slows to as a last resort. In a current, to stop is not to be safe."""
    return 0.0 if length(helm.drift) < _SLACK_WATER else 2.0 * length(helm.drift)


@routine
def slowing_heading(hull: Record, helm: Record, place: complex, way: float) -> complex:
    """The heading for the route ahead, while it takes off way until the next order."""
    points, span, number = helm.way_ahead, max(helm.span, _SHORTEST_ORDER), 0
    mean_speed = max(way - 0.5 * hull.deceleration * span, steerage_in(helm))
    ahead = max(
        LOOK_AHEAD * hull.turning_radius * min(0.3 + way / helm.ordered_speed, 1.0), mean_speed * span
    )
    while number + 1 < len(points):
        if ahead <= length(points[number] - place) <= length(points[number + 1] - place):
            break
        number += 1
    return stem_current(unit(points[number] - place), helm.drift, mean_speed)


@routine
def _slow_along_route(passage: Passage, helm: Record, frame: Frame, motion: Motion) -> float:
    """The least room as it steers for the route, order by order, until it is down to steerage."""
    hull, steerage, least, span = (
        passage.hull[0],
        steerage_in(helm),
        math.inf,
        max(helm.span, _SHORTEST_ORDER),
    )
    for _ in range(int(max(motion.way - steerage, 0.0) / (hull.deceleration * span)) + 2):
        heading = slowing_heading(hull, helm, motion.place, motion.way)
        room, motion = _obey(passage, helm, frame, motion, heading, steerage, span)
        least = min(least, room)
        if room <= 0.0 or motion.place == helm.goal:
            break
    return least


@routine
def rehearse(passage: Passage, helm: Record, frame: Frame, heading: complex, speed: float) -> float:
    """The least room under an order, and under the best of a few that could follow it. See `_obey`."""
    hull, steerage = passage.hull[0], steerage_in(helm)
    room, after = _obey(passage, helm, frame, _outset(helm, heading, speed), heading, speed, helm.span)
    if room <= 0.0 or after.place == helm.goal:
        return room if room > 0.0 else room - _LAST_RESORT
    later, span = _slow_along_route(passage, helm, frame, after), after.way / hull.deceleration
    # Or it could stop, on this heading or another.
    span += hull.turning_radius / max(steerage, 1.0) if steerage else 0.0
    for turn in _TURNS:
        if _LAST_RESORT * later < room and (steerage or turn == 0.0):
            onward = after.bow * complex(math.cos(turn), math.sin(turn))
            later = max(later, _obey(passage, helm, frame, after, onward, steerage, span)[0])
    return min(room, _LAST_RESORT * later)
