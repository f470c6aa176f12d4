"""Trying an order out with the engine's own ship, which turns and stops slowly.

Places here are metres east and north of the ship.
"""

import math

from ....sim.geodesy import Frame, displace, length, scaled
from ....sim.jit import Record, inline, routine
from ....sim.vessels.sail import respond
from .chart import sound
from .tables import Passage

_SECONDS_A_LOOK = 5.0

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


@inline
def _outset(helm: Record, heading: complex, speed: float) -> tuple[complex, complex, float, int]:
    """The place, heading and speed as an order is given, and how many looks there are until the next."""
    bow, way = (heading, min(speed, helm.speed)) if helm.poised else (helm.heading, helm.speed)
    return 0j, bow, way, math.ceil(helm.span / _SECONDS_A_LOOK)


@routine
def run_to(hull: Record, helm: Record, heading: complex, speed: float, distance: float) -> complex:
    """Where an order has taken the ship once it is so far off, or else by the next order."""
    here, bow, way, looks = _outset(helm, heading, speed)
    for _ in range(looks):
        bow, way, move = respond(hull, bow, way, heading, speed, helm.span / looks)
        here += move
        if length(here) >= distance:
            break
    return here


@routine
def rehearse(passage: Passage, helm: Record, frame: Frame, heading: complex, speed: float) -> float:
    """The least room under an order and then a stop. If it grounds, it is negative: the sooner, the more."""
    hull, ample = passage.hull[0], ample_room(passage.terms[0])
    here, bow, way, looks = _outset(helm, heading, speed)
    least, free, look = ample, 0.0, 0
    while look < looks or way > 0.0:
        ordered = look < looks
        bow, way, move = respond(hull, bow, way, heading, speed if ordered else 0.0, helm.span / looks)
        look, left = look + 1, length(move)
        while free < left:
            left -= free
            room = room_about(passage, frame, here + scaled(move, 1.0 - left / length(move)), 4.0 * ample)
            if room <= 0.0:
                return -1.0 / look
            # A stop is only the last resort, since the next order can also turn.
            least = min(least, room if ordered else 3.0 * room)
            free = max(room - least, 0.2 * room, 1.0)
        here, free = here + move, free - left
        if ordered and length(here - helm.goal) < 0.9 * hull.arrival_radius:
            break
    return least
